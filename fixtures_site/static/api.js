let queue = Promise.resolve();

export function announce(message) {
  document.getElementById("status").textContent = message;
}

// One request at a time, so that the server sees changes in the order they were made.
// Failures are announced, and `onReply` is then not called.
export function send(url, options, onReply) {
  queue = queue.then(async () => {
    try {
      const response = await fetch(url, { ...options, headers: { Accept: "application/json" } });
      const reply = await response.json();
      if (response.ok) onReply(reply);
      else announce(reply.error);
    } catch {
      announce("The server could not be reached.");
    }
  });
  return queue;
}
