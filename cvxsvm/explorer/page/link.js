// Requests to Python, and their replies. session.py has the other end.

class Link {
  #send;
  #listeners = new Map();
  #prefix = Math.random().toString(36).slice(2); // a notebook sends each reply to every view
  #count = 0;

  constructor(send) {
    this.#send = send;
  }

  ask(ask, scene, listener) {
    const id = `${this.#prefix}-${this.#count++}`;
    this.#listeners.set(id, listener);
    this.#send(JSON.stringify({ id, ask, scene }));
  }

  receive(text) {
    const reply = JSON.parse(text);
    const listener = this.#listeners.get(reply.id);
    if (reply.done) this.#listeners.delete(reply.id);
    listener?.(reply);
  }
}
