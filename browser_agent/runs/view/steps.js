// A run's event lines as steps, in words and drawn. Empty fields may be missing from a line.
// Text from pages and models only ever becomes text nodes.
"use strict";

const Steps = (() => {
  const SCROLL_VECTORS = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] };
  const SCROLL_ARROW_LENGTH = 0.16;
  const MIDDLE = { x: 0.5, y: 0.5 };
  const VERBS = { hotkey: "Press", key_down: "Hold", key_up: "Release", call_user: "Ask the user", finished: "Finish" };

  const percent = (fraction) => `${fraction * 100}%`;
  const clamp = (fraction) => Math.min(0.99, Math.max(0.01, fraction));
  const humanise = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
  const quote = (text) => `“${(text.length > 120 ? `${text.slice(0, 119)}…` : text).replaceAll("\n", "⏎")}”`;
  const duration = (seconds) => (seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`);
  const pointOf = (place) => (place && "x" in place ? place : undefined);

  // Children that are falsy are left out.
  function element(tag, className, ...children) {
    const node = document.createElement(tag);
    if (className) node.className = className;
    node.append(...children.filter(Boolean));
    return node;
  }

  // Adds a line to the list, and returns the step that it changed, if any.
  // After the user's own steps, the claim to be done and its check make a `final` one.
  function fold(steps, line) {
    let step = steps.at(-1);
    if (line.kind === "ended") {
      if (step && line.result?.reason) Object.assign(step, { failure: line.result.reason, lastImage: line.image });
      return step && Object.assign(step, { ended: true });
    }
    if (!line.step) return undefined;
    const closes = step?.words && line.decision?.actions?.[0]?.kind === "finished";
    if (closes || step?.number !== line.step) {
      step = { number: line.step, final: Boolean(closes), observation: step?.observation, acts: [] };
      steps.push(step);
    }
    if (line.kind === "began") step.words = line.words;
    if (line.kind === "observed") Object.assign(step, { observation: line.observation, image: line.image ?? step.image });
    if (line.kind === "decided") {
      step.decision = line.decision;
      const image = line.image ?? step.image;
      step.acts.push(...(line.decision.actions ?? []).map((action) => ({ action, image })));
    }
    if (line.kind === "acted") {
      const act = step.acts.find(({ outcome }) => !outcome) ?? step.acts[step.acts.push({}) - 1];
      Object.assign(act, { action: line.action, outcome: line.outcome, image: line.image ?? act.image });
    }
    return step;
  }

  // A step's pictures, each with the actions whose targets stood in it.
  function views(step) {
    const images = new Set([step.image, ...step.acts.map((act) => act.image)].filter(Boolean));
    const found = [...images].map((image) => {
      const acts = step.acts.filter((act) => act.image === image);
      const name = acts.length ? `Before action ${step.acts.indexOf(acts[0]) + 1}` : "What the model saw";
      return { image, acts, name };
    });
    return step.lastImage ? [...found, { image: step.lastImage, acts: [], name: "When the run ended" }] : found;
  }

  // The last of a step's pictures with its actions drawn, and buttons for the others. `load` makes the <img>.
  function pictured(step, load) {
    const all = views(step);
    const shot = element("div", "shot");
    const buttons = all.map((view) => Object.assign(element("button", "button", view.name), { onclick: () => show(view) }));
    function show(view) {
      const image = Object.assign(load(view.image), { alt: `Step ${step.number}: ${view.name.toLowerCase()}` });
      shot.style.setProperty("--ratio", view.image.width / view.image.height);
      shot.replaceChildren(image, marksOf(view, step));
      buttons.forEach((button, index) => { button.ariaPressed = all[index] === view; });
    }
    if (!all.length) return [];
    show(all.at(-1));
    return all.length > 1 ? [shot, element("div", "views", ...buttons)] : [shot];
  }

  function describeTarget(place) {
    if (pointOf(place)) return `(${Math.round(place.x * 100)}%,\u00a0${Math.round(place.y * 100)}%)`;
    const role = place.role === "generic" ? (place.name ? "text" : "element") : place.role;
    return [
      role,
      place.name && quote(place.name),
      place.within?.length && `in ${place.within.map(quote).join(" / ")}`,
      place.frame?.length && `in frame ${quote(place.frame.at(-1).replace(/^[^=]*=/, ""))}`,
    ].filter(Boolean).join(" ");
  }

  // What is done, without where.
  function gist(action) {
    if (action.kind === "answer_dialog") return `${action.accept ? "Accept" : "Dismiss"} the dialog`;
    if (action.kind === "call_tool") return `Call ${action.name} with ${JSON.stringify(action.arguments)}`;
    const text = action.text || action.option || action.url || action.answer || action.question || action.reason;
    return [
      VERBS[action.kind] ?? humanise(action.kind),
      text && quote(text),
      action.keys?.join("+"),
      action.files?.join(", "),
      action.direction,
      action.number,
    ].filter(Boolean).join(" ");
  }

  function describeAction(action) {
    const { at, to, kind } = action;
    if (!at) return gist(action);
    if (to) return `${gist(action)} from ${describeTarget(at)} to ${describeTarget(to)}`;
    const preposition = pointOf(at) ? "at " : /click|hover/.test(kind) ? "" : "in ";
    return `${gist(action)} ${preposition}${describeTarget(at)}`;
  }

  function title(step) {
    if (step.final) return step.failure ? "Final check" : "Final page";
    if (step.words) return step.words;
    if (step.decision?.problem) return "Unusable reply";
    if (step.failure && !step.acts.length) return step.failure.replace(/^Step \d+, /, "").slice(0, 80);
    if (!step.acts.length) return step.decision ? "No action" : "No reply";
    const [{ action, outcome }] = step.acts;
    const name = action.kind.endsWith("click") && (outcome?.target?.name || action.at?.name);
    return gist(action) + (name ? ` ${quote(name)}` : "") + (step.acts.length > 1 ? ` +${step.acts.length - 1}` : "");
  }

  // The class that colours a step: "bad", "warn" or none.
  function tone(step) {
    const counted = step.words ? step.acts.slice(-1) : step.acts;  // a user's step may succeed at its second try
    if (step.failure || step.decision?.problem || counted.some(({ outcome }) => outcome?.ok === false)) return "bad";
    return step.decision?.notices?.length || step.acts.some(({ outcome }) => outcome?.warning) ? "warn" : "";
  }

  const section = (label, body) => body && element("section", "", element("h3", "label", label), body);
  const paragraph = (className, text) => text && element("p", className, text);

  function actionItem({ action, outcome }, index, acts) {
    const [colour, sign, meaning] = !outcome ? ["", "–", "Not done"] : outcome.ok ? ["good", "✓", "Done"] : ["bad", "✗", "Failed"];
    const icon = Object.assign(element("span", "action-sign", sign), { role: "img", ariaLabel: meaning });
    const hit = [outcome?.target, outcome?.end_target].filter(Boolean).map(describeTarget).join(" → ");
    const words = describeAction(action);
    const skipped = !outcome && acts.slice(0, index).some((act) => act.outcome?.ok === false);
    return element("li", `action ${colour}`,
      icon,
      paragraph("action-name", (acts.length > 1 ? `${index + 1}. ` : "") + words),
      paragraph("muted", hit && !words.endsWith(hit) && `${outcome.sent ? "Hit" : "Aimed at"} ${hit}`),
      paragraph("text", outcome?.message),
      paragraph("muted", !outcome && (skipped ? "Skipped, because an earlier action failed." : "Not known to be done.")),
      paragraph("note warn", outcome?.warning),
    );
  }

  function timing(step) {
    const total = (name) => step.acts.reduce((sum, { outcome }) => sum + (outcome?.[name] ?? 0), 0);
    const parts = [["model", step.decision?.usage?.seconds ?? 0], ["action", total("action_seconds")], ["settling", total("settle_seconds")]];
    if (!parts.some(([, seconds]) => seconds)) return undefined;
    const bar = element("div", "timing");
    const legend = element("p", "legend muted");
    for (const [name, seconds] of parts) {
      if (seconds) bar.appendChild(element("span", `time-${name}`)).style.flex = `${seconds * 1000} 0 2px`;
      legend.append(element("span", `time-${name}`, `${humanise(name)} ${duration(seconds)}`));
    }
    return element("div", "", bar, legend);
  }

  function detail(step) {
    const { observation = {}, decision = {} } = step;
    const { input_tokens: read = 0, output_tokens: written = 0 } = decision.usage ?? {};
    const address = paragraph("step-address muted", observation.url);
    if (address) address.title = observation.url;
    return element("article", "step",
      element("header", "",
        element("h2", "", step.final ? title(step) : `Step ${step.number}`),
        paragraph("text", step.words),
        paragraph("step-address muted", observation.title),
        address,
      ),
      paragraph("note bad text", step.failure),
      paragraph("note", !step.words && !step.decision && !step.failure && "No reply from the model."),
      paragraph("note", observation.dialog && `Open ${observation.dialog.kind}: ${observation.dialog.message ?? ""}`),
      ...(observation.notes ?? []).map((note) => paragraph("note", note)),
      ...(decision.notices ?? []).map((notice) => paragraph("note warn", notice)),
      paragraph("note bad", decision.problem && `Unusable reply: ${decision.problem}`),
      section("Thought", paragraph("text", !step.words && decision.thought)),
      section(step.acts.length > 1 ? "Actions" : "Action", !step.final && step.acts.length && element("ol", "actions", ...step.acts.map(actionItem))),
      section("Raw reply", paragraph("code", decision.raw)),
      section("Time", timing(step)),
      section("Tokens", paragraph("", read + written && `${read.toLocaleString("en")} in, ${written.toLocaleString("en")} out`)),
    );
  }

  function placed(className, { x, y }, style) {
    const node = element("div", className);
    Object.assign(node.style, { left: percent(x), top: percent(y) }, style);
    return node;
  }

  function arrow(from, to, ratio) {
    const [across, down] = [to.x - from.x, (to.y - from.y) / ratio];
    return placed("arrow", from, { width: percent(Math.hypot(across, down)), rotate: `${Math.atan2(down, across)}rad` });
  }

  // Off a corner of the marker, so that it covers neither what was hit nor the arrow.
  function besideMarker({ x, y }, to) {
    const leftward = x > 0.6;
    const below = y < 0.18 || (to?.y < y && y < 0.82);
    return {
      left: percent(x),
      top: percent(y),
      translate: `${leftward ? "calc(-100% - 1em)" : "1em"} ${below ? "1.2em" : "calc(-100% - 1.2em)"}`,
      width: "max-content",
      maxWidth: `calc(${percent(leftward ? x : 1 - x)} - 1.5em)`,
    };
  }

  function marksOf({ image, acts }, step) {
    const ratio = image.width / image.height;
    const footer = element("div", "captions");
    const marks = Object.assign(element("div", "marks", footer), { ariaHidden: "true" });
    const captioned = [];
    acts.forEach((act) => {
      const { action, outcome } = act;
      const index = step.acts.indexOf(act);
      const vector = SCROLL_VECTORS[action.direction];
      const from = outcome?.position ?? pointOf(action.at) ?? (vector && MIDDLE);
      const to = vector
        ? { x: clamp(from.x + vector[0] * SCROLL_ARROW_LENGTH / ratio), y: clamp(from.y + vector[1] * SCROLL_ARROW_LENGTH) }
        : outcome?.end_position ?? pointOf(action.to);
      const text = (step.acts.length > 1 ? `${index + 1}. ` : "") + (outcome?.ok === false ? "✗ " : "") + gist(action);
      if (from && to) marks.append(arrow(from, to, ratio));
      if (from) marks.append(placed(outcome?.sent ? "marker" : "marker unsent", from));
      const caption = element("div", outcome ? "caption" : "caption unsent", text);
      // A caption that has no place, or might cover another, goes to the foot of the picture.
      if (!from || captioned.some(({ y }) => Math.abs(y - from.y) < 0.06)) return footer.append(caption);
      captioned.push(from);
      Object.assign(marks.appendChild(caption).style, besideMarker(from, to));
    });
    return marks;
  }

  // For a result's status, or "running", or "interrupted".
  function badge(status) {
    const node = element("span", "badge", humanise(status));
    node.dataset.status = status;
    return node;
  }

  // In the history entry, which a reload keeps, and which a file on disk has too.
  const remembered = (name) => history.state?.[name];
  const remember = (name, value) => history.replaceState({ ...history.state, [name]: value }, "");

  // The page follows the system until the button is pressed.
  function themeToggle(button) {
    const system = matchMedia("(prefers-color-scheme: dark)");
    const { dataset } = document.documentElement;
    const other = () => ((dataset.theme ? dataset.theme === "dark" : system.matches) ? "light" : "dark");
    const relabel = () => {
      button.title = button.ariaLabel = `${humanise(other())} theme`;
    };
    button.addEventListener("click", () => {
      dataset.theme = other();
      remember("theme", dataset.theme);
      relabel();
    });
    if (["light", "dark"].includes(remembered("theme"))) dataset.theme = remembered("theme");
    system.addEventListener("change", relabel);
    relabel();
    button.classList.add("theme-toggle");
    button.hidden = false;
  }

  return { element, fold, describeTarget, describeAction, title, tone, detail, views, pictured, badge, themeToggle, remember, remembered };
})();
