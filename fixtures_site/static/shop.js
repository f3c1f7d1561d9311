import { announce, send } from "./api.js";

function changeCart(url, fields, onReply, onRefusal) {
  // keepalive lets the change finish when the next click leaves the page.
  send(url, { method: "POST", body: new URLSearchParams(fields), keepalive: true }, (reply) => {
    document.getElementById("cart-link").textContent = `Cart (${reply.count})`;
    onReply(reply);
  }, onRefusal);
}

for (const button of document.querySelectorAll("[data-add]")) {
  button.addEventListener("click", () => changeCart(`/cart/${button.dataset.add}/add`, {}, (reply) => announce(reply.message)));
}

for (const input of document.querySelectorAll("[data-quantity]")) {
  const url = `/cart/${input.dataset.quantity}/quantity`;
  let before = input.value;
  const showSums = (reply) => {
    input.closest("tr").querySelector("[data-subtotal]").textContent = reply.subtotal;
    document.getElementById("total").textContent = reply.total;
  };
  const accepted = (reply) => {
    showSums(reply);
    announce(reply.message);
  };
  // On the way to a refused 100, the server has accepted 1 and 10.
  const undo = () => changeCart(url, { quantity: before }, showSums);
  input.addEventListener("input", () => input.value && changeCart(url, { quantity: input.value }, accepted, undo));
  input.addEventListener("focus", () => {
    if (input.value && !document.querySelector("#status.error")) before = input.value;
  });
}

for (const choice of document.querySelectorAll("[data-total]")) {
  choice.addEventListener("change", () => { document.getElementById("total").textContent = choice.dataset.total; });
}

for (const form of document.querySelectorAll("[data-confirm]")) {
  form.addEventListener("submit", (event) => {
    if (!confirm(form.dataset.confirm)) event.preventDefault();
  });
}
