import { send } from "./api.js";

const DEBOUNCE_MS = 250;
const byId = (id) => document.getElementById(id);
const on = (id, type, listener) => byId(id).addEventListener(type, listener);

let saved;

function show(values) {
  saved = values;
  for (const output of document.querySelectorAll("output[data-key]")) {
    const value = values[output.dataset.key];
    const text = value === undefined ? "" : `Saved: ${value.name ?? value}`;
    if (output.textContent !== text) output.textContent = text;
  }
}

const report = (key, value) => send("/widgets/report", { method: "POST", body: JSON.stringify({ key, value }) }, show);
const refresh = () => send("/state", {}, (state) => show(state.widgets));

function nativeInputs() {
  for (const input of document.querySelectorAll("[data-report]")) {
    const read = () => ({ checkbox: input.checked, range: Number(input.value) })[input.type] ?? input.value;
    input.addEventListener("input", () => report(input.id, read()));
    // Scripts often fire only one of the two events.
    input.addEventListener("change", () => report(input.id, read()));
  }
}

// Wires mouse and keyboard choice to a combobox, and returns the function that opens or closes its list.
function listbox(box, onChoice) {
  const list = byId(box.getAttribute("aria-controls"));
  let active = -1;
  const activate = (index) => {
    active = index;
    [...list.children].forEach((option, i) => option.setAttribute("aria-selected", i === index));
    box.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
  };
  const setOpen = (open) => {
    list.hidden = !open || list.children.length === 0;
    box.setAttribute("aria-expanded", !list.hidden);
    activate(-1);
  };
  const choose = (option) => {
    if (!option) return;
    setOpen(false);
    onChoice(option.textContent);
  };
  list.addEventListener("mousedown", (event) => event.preventDefault()); // a blur would close the list first
  list.addEventListener("click", (event) => choose(event.target.closest("[role=option]")));
  box.addEventListener("blur", () => setOpen(false));
  box.addEventListener("keydown", (event) => {
    if (event.key === "Escape") setOpen(false);
    if (event.key === "Enter") list.hidden ? setOpen(true) : choose(list.children[active]);
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      if (list.hidden) setOpen(true);
      const step = event.key === "ArrowDown" ? 1 : -1;
      activate(Math.max(0, Math.min(list.children.length - 1, active + step)));
    }
  });
  return setOpen;
}

function combobox() {
  const setOpen = listbox(byId("combobox"), (roast) => {
    byId("combobox").textContent = roast;
    report("combobox", roast);
  });
  on("combobox", "click", () => setOpen(byId("roasts").hidden));
}

function autocomplete() {
  const input = byId("autocomplete");
  let timer;
  const setOpen = listbox(input, (city) => {
    clearTimeout(timer);
    input.value = city;
    report("autocomplete", city);
  });
  const option = (city) =>
    Object.assign(document.createElement("li"), { id: `city-${city}`, role: "option", textContent: city });
  const suggest = () =>
    send(`/widgets/cities?${new URLSearchParams({ q: input.value })}`, {}, (cities) => {
      byId("cities").replaceChildren(...cities.map(option));
      setOpen(document.activeElement === input);
    });
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(suggest, DEBOUNCE_MS);
  });
}

function textEntry() {
  on("phone", "input", ({ target }) => {
    const [, area, exchange, line] = target.value.replace(/\D/g, "").match(/(\d{0,3})(\d{0,3})(\d{0,4})/);
    target.value = (area && `(${area}`) + (exchange && `) ${exchange}`) + (line && `-${line}`);
    report("phone", target.value);
  });

  const boxes = [...byId("code").elements];
  boxes.forEach((box, index) => {
    box.addEventListener("input", () => {
      box.value = box.value.replace(/\D/g, "");
      if (box.value) boxes[index + 1]?.focus();
      report("code", boxes.map(({ value }) => value).join(""));
    });
    box.addEventListener("keydown", (event) => {
      if (event.key === "Backspace" && !box.value) boxes[index - 1]?.focus();
    });
  });

  on("editor", "input", () => report("editor", byId("editor").innerText.trim()));
}

function menus() {
  for (const [id, key] of [["hover", "hover"], ["context-menu", "context_menu"]]) {
    on(id, "click", ({ target }) => {
      if (target.matches("[role=menuitem]")) report(key, target.textContent);
    });
  }
  const menu = byId("context-menu");
  on("context-target", "contextmenu", (event) => {
    event.preventDefault();
    menu.hidden = false;
    menu.firstElementChild.focus();
  });
  document.addEventListener("click", () => (menu.hidden = true));
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") menu.hidden = true;
  });
}

function dragAndDrop() {
  on("parcel", "dragstart", (event) => event.dataTransfer.setData("text/plain", "parcel"));
  for (const zone of document.querySelectorAll(".dropzone")) {
    zone.addEventListener("dragover", (event) => event.preventDefault());
    zone.addEventListener("drop", (event) => {
      event.preventDefault();
      if (event.dataTransfer.getData("text/plain") !== "parcel") return;
      zone.append(byId("parcel"));
      report("drag", zone.getAttribute("aria-label"));
    });
  }
}

function dialogs() {
  on("open-dialog", "click", () => byId("dialog").showModal());
  on("dialog", "submit", ({ submitter }) => {
    if (submitter?.value === "save") report("dialog", byId("engraving").value);
  });
  on("show-alert", "click", () => {
    alert("The kettle has boiled.");
    report("alert", true);
  });
  on("show-confirm", "click", () => report("confirm", confirm("Boil the kettle again?")));
  on("show-prompt", "click", () => {
    const answer = prompt("What should we call your kettle?");
    if (answer !== null) report("prompt", answer);
  });
}

function shadowButton() {
  const button = Object.assign(document.createElement("button"), { textContent: "Shadow button", part: "button" });
  button.addEventListener("click", () => report("shadow", true));
  document.querySelector("shadow-button").attachShadow({ mode: "open" }).append(button);
}

function canvas() {
  const context = byId("canvas").getContext("2d");
  const shapes = { circle: new Path2D(), square: new Path2D() };
  shapes.circle.arc(50, 60, 30, 0, 2 * Math.PI);
  shapes.square.rect(140, 30, 60, 60);
  context.fillStyle = "#d0402b";
  context.fill(shapes.circle);
  context.fillStyle = "#2f66b3";
  context.fill(shapes.square);
  on("canvas", "click", ({ offsetX, offsetY }) => {
    const hit = Object.keys(shapes).find((name) => context.isPointInPath(shapes[name], offsetX, offsetY));
    report("canvas", hit ?? "miss");
  });
}

// The server records these itself, when it gets the file, the form or the visit.
function serverRecorded() {
  on("upload", "change", ({ target: { files: [file] } }) => {
    if (file) send(`/widgets/upload?${new URLSearchParams({ name: file.name })}`, { method: "POST", body: file }, show);
  });
  on("frame", "load", refresh);
  for (const link of document.querySelectorAll("[data-recorded-as]")) {
    link.addEventListener("click", async () => {
      // No event tells this page that a download or another tab has loaded.
      for (let attempt = 0; attempt < 20 && !saved[link.dataset.recordedAs]; attempt++) {
        await new Promise((resolve) => setTimeout(resolve, 100));
        await refresh();
      }
    });
  }
}

show(JSON.parse(byId("widgets").dataset.saved));
nativeInputs();
combobox();
autocomplete();
textEntry();
menus();
dragAndDrop();
dialogs();
shadowButton();
canvas();
serverRecorded();
on("double-click", "dblclick", () => report("double_click", true));
on("accept-warranty", "click", () => report("scroll", true));
