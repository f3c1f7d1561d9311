// The report's player: unpacks the events, and shows one step at a time.
(async () => {
  const PLAYBACK_MILLISECONDS = 1200;
  const { element } = Steps;
  const byId = (id) => document.getElementById(id);
  const [filmstrip, scrubber, play] = ["filmstrip", "scrubber", "play"].map(byId);
  const images = byId("images").textContent.split("\n");
  const steps = [];
  let selected = 0;
  let playback = null;

  async function unpack(base64) {
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  }

  // A picture may be kept as an earlier one with patches over it.
  function picture({ index, width, height, patches }) {
    const part = ([x, y, right, bottom, file]) => `<image x="${+x}" y="${+y}" width="${right - x}" height="${bottom - y}" href="${images[file]}"/>`;
    const parts = patches && [[0, 0, width, height, index], ...patches].map(part).join("");
    const whole = `<svg xmlns="http://www.w3.org/2000/svg" width="${+width}" height="${+height}">${parts}</svg>`;
    return Object.assign(new Image(width, height), { src: patches ? `data:image/svg+xml,${encodeURIComponent(whole)}` : images[index] });
  }

  // loading="lazy" does nothing for data: addresses.
  const thumbnails = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      thumbnails.unobserve(target);
      target.firstChild.append(Object.assign(picture(Steps.views(steps[frames.indexOf(target)]).at(-1).image), { alt: "", decoding: "async" }));
    }
  }, { root: filmstrip, rootMargin: "0px 400px" });

  function frameOf(step, index) {
    const tone = Steps.tone(step);
    const name = [!step.final && step.number, { bad: "✗", warn: "!" }[tone], Steps.title(step)].filter(Boolean).join(" ");
    const frame = element("button", `frame ${tone}`, element("span", "thumbnail"), element("span", "frame-name", name));
    Object.assign(frame, { id: `frame-${index}`, role: "tab", title: name, tabIndex: -1, ariaSelected: "false" });
    frame.addEventListener("click", () => goTo(index));
    if (Steps.views(step).length) thumbnails.observe(frame);
    return frame;
  }

  function show(index) {
    Object.assign(frames[selected], { tabIndex: -1, ariaSelected: "false" });
    selected = Math.min(last, Math.max(0, index));
    const [step, frame] = [steps[selected], frames[selected]];
    Object.assign(frame, { tabIndex: 0, ariaSelected: "true" });
    if (filmstrip.contains(document.activeElement)) frame.focus({ preventScroll: true });
    // Not scrollIntoView, which would move the page too.
    filmstrip.scrollLeft = frame.offsetLeft - (filmstrip.clientWidth - frame.offsetWidth) / 2;
    byId("detail").setAttribute("aria-labelledby", frame.id);
    const shown = Steps.pictured(step, picture);
    byId("stage").replaceChildren(...(shown.length ? shown : [element("p", "muted", whyNoPictures)]));
    byId("detail").replaceChildren(Steps.detail(step));
    byId("previous").ariaDisabled = selected === 0;
    byId("next").ariaDisabled = selected === last;
    scrubber.value = selected;
    scrubber.ariaValueText = byId("counter").textContent = step.final ? "End" : `${step.number} of ${lastNumber}`;
  }

  function pause() {
    clearInterval(playback);
    playback = null;
    play.textContent = "Play";
  }

  function goTo(index) {
    pause();
    show(index);
    Steps.remember("step", selected);
  }

  function togglePlayback() {
    if (playback) return pause();
    if (selected === last) show(0);
    play.textContent = "Pause";
    playback = setInterval(() => {
      show(selected + 1);
      if (selected === last) pause();
    }, PLAYBACK_MILLISECONDS);
  }

  function onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    // A focused button keeps its space bar, and a focused text that scrolls keeps its keys.
    if ((event.key === " " && event.target.matches(".button")) || event.target.matches(".text, .code, .notices")) return;
    const index = { ArrowLeft: selected - 1, ArrowRight: selected + 1, Home: 0, End: last }[event.key];
    if (event.key === " ") togglePlayback();
    else if (index !== undefined) goTo(index);
    else return;
    event.preventDefault();
  }

  Steps.themeToggle(byId("theme"));
  const lines = await unpack(byId("events").textContent);
  const whyNoPictures = lines[0]?.why_no_pictures ?? "No screenshot was taken at this step.";
  for (const line of lines) Steps.fold(steps, { ...line, result: { reason: byId("reason")?.textContent } });
  // A step that only waited left the page as the next one found it.
  for (let at = lines[0]?.why_no_pictures ? -1 : steps.length - 2; at >= 0; at--) {
    if (steps[at].words && !steps[at].acts.length) steps[at].image ??= Steps.views(steps[at + 1])[0]?.image;
  }
  byId("fallback").textContent = "The run ended before its first step.";
  if (!steps.length) return;

  const frames = steps.map(frameOf);
  const last = steps.length - 1;
  const lastNumber = steps.findLast((step) => !step.final)?.number;
  filmstrip.append(...frames);
  scrubber.max = last;
  scrubber.addEventListener("input", () => goTo(scrubber.valueAsNumber));
  byId("previous").addEventListener("click", () => goTo(selected - 1));
  byId("next").addEventListener("click", () => goTo(selected + 1));
  play.addEventListener("click", togglePlayback);
  document.addEventListener("keydown", onKey);
  byId("fallback").hidden = true;
  byId("player").hidden = false;
  // Whoever opens the report of an unfinished run wants to see where it ended.
  const hasFinished = document.querySelector(".summary").dataset.status === "finished";
  show(Steps.remembered("step") ?? (hasFinished ? 0 : last));
})();
