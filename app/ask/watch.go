package ask

import "sync"

// watcher delivers events in order on a goroutine of its own, so that an
// approver that is slow or stuck cannot hold up a time-out or a stop.
type watcher struct {
	mu      sync.Mutex
	backlog []Event
	wake    chan struct{}
}

// Watch calls handle with each question that waits now, then with every later
// event, one at a time. After stop, only events that came before it are
// delivered; stop does not wait for them.
func (q *Queue) Watch(handle func(Event)) (stop func()) {
	w := &watcher{wake: make(chan struct{}, 1)}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.watchers[w] = struct{}{}
	for _, e := range q.waiting {
		w.post(Event{Question: e.question})
	}
	go w.deliver(handle)
	return sync.OnceFunc(func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		delete(q.watchers, w)
		close(w.wake)
	})
}

// announce tells every watcher. The caller holds the lock.
func (q *Queue) announce(event Event) {
	for w := range q.watchers {
		w.post(event)
	}
}

func (w *watcher) post(event Event) {
	w.mu.Lock()
	w.backlog = append(w.backlog, event)
	w.mu.Unlock()
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (w *watcher) deliver(handle func(Event)) {
	for range w.wake {
		w.mu.Lock()
		events := w.backlog
		w.backlog = nil
		w.mu.Unlock()
		for _, event := range events {
			handle(event)
		}
	}
}
