package model

// promptDetails are the parts of OpenAI's input count, in both of its formats.
type promptDetails struct {
	Read  int64 `json:"cached_tokens"`
	Write int64 `json:"cache_write_tokens"`
	Split struct {
		Long int64 `json:"ttl_12h_tokens"`
	} `json:"cache_write_tokens_details"`
}

// usage takes the cached tokens out of the input count, which includes them.
func (d promptDetails) usage(input, output, total int64) Usage {
	return Usage{
		Input: input - d.Read - d.Write, CacheRead: d.Read,
		CacheWriteShort: d.Write - d.Split.Long, CacheWriteLong: d.Split.Long,
		Output: max(output, total-input), // some servers count reasoning in the total alone
	}.checked()
}
