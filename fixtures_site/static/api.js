let queue = Promise.resolve();

export function announce(message, isError = false) {
  Object.assign(document.getElementById("status"), { textContent: message, className: isError ? "error" : "" });
}

// One request at a time, so that the server sees changes in the order they were made.
// Failures are announced, and `onReply` is then not called.
export function send(url, options, onReply, onRefusal) {
  queue = queue.then(async () => {
    try {
      const response = await fetch(url, { ...options, headers: { Accept: "application/json" } });
      const reply = await response.json();
      if (response.ok) return onReply(reply);
      announce(reply.error, true);
      onRefusal?.();
    } catch {
      announce("The server could not be reached.", true);
    }
  });
  return queue;
}
