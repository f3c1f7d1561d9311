import { announce, send } from "./api.js";

function changeCart(url, fields, onReply) {
  // keepalive lets the change finish when the next click leaves the page.
  send(url, { method: "POST", body: new URLSearchParams(fields), keepalive: true }, (reply) => {
    document.getElementById("cart-link").textContent = `Cart (${reply.count})`;
    announce(reply.message);
    onReply?.(reply);
  });
}

for (const button of document.querySelectorAll("[data-add]")) {
  button.addEventListener("click", () => changeCart(`/cart/${button.dataset.add}/add`, {}));
}

for (const input of document.querySelectorAll("[data-quantity]")) {
  input.addEventListener("input", () => {
    if (input.value === "") return;
    changeCart(`/cart/${input.dataset.quantity}/quantity`, { quantity: input.value }, (reply) => {
      input.closest("tr").querySelector("[data-subtotal]").textContent = reply.subtotal;
      document.getElementById("total").textContent = reply.total;
    });
  });
}

for (const form of document.querySelectorAll("[data-confirm]")) {
  form.addEventListener("submit", (event) => {
    if (!confirm(form.dataset.confirm)) event.preventDefault();
  });
}
