await api.fetch_with_oauth("notes", "/pages?total=42");

// Gatehouse skill, format 1
// description: Looks up the total of 42 in the notes
// marks: [{"kind":"service","name":"shop"}]
