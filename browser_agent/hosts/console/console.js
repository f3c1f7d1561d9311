// Shows the state that the server sends, and sends back what the person asks for. All text goes in as text nodes.

const $ = id => document.getElementById(id);
const { element } = Steps;
const withToken = path => `${path}?token=${encodeURIComponent(new URLSearchParams(location.search).get('token'))}`;
const MODES = { idle: 'Ready', running: 'Running', paused: 'Paused', asking: 'Waiting for you', taking_over: 'Finishing the action…', driving: 'You are driving', offline: 'Not connected' };
const DOUBLE_CLICK_MILLISECONDS = 900;
let socket;
let state = {};
let steps = [];
let rows = new Map();
let isUnderWay = false;

const send = (action, fields) => socket.send(JSON.stringify({ do: action, ...fields }));

function connect() {
  socket = new WebSocket(withToken(`ws://${location.host}/socket`));
  socket.onmessage = ({ data }) => (typeof data === 'string' ? show(JSON.parse(data)) : showFrame(data));
  socket.onclose = () => {
    showControls({ mode: 'offline' });
    setTimeout(connect, 1000);
  };
}

function show(next) {
  const differs = name => JSON.stringify(next[name]) !== JSON.stringify(state[name]);
  showControls(next);
  if (differs('question') || differs('mode')) showQuestion(next.mode === 'driving' && next.question?.kind === 'confirm' ? null : next.question);
  if (differs('examples')) $('examples').replaceChildren(...next.examples.map(exampleButton));
  if (differs('settings')) showSettings(next.settings);
  if (differs('confirming')) $('confirm').checked = next.confirming;
  if (next.runs) $('runs').replaceChildren(...next.runs.map(pastRun));
  if (next.runs) $('older').hidden = !next.older;
  if (next.reset) {
    [steps, rows, isUnderWay] = [[], new Map(), false];
    $('steps').replaceChildren();
    $('run-view').hidden = true;
  }
  next.lines.forEach(showLine);
  if (isUnderWay) $('verdict').replaceChildren(Steps.badge(next.mode === 'running' ? 'running' : 'paused'));
  if (differs('tabs') || differs('mode')) showTabs(next);
  const problems = { [next.mode === 'driving' ? 'refusal' : 'problem']: next.problem, 'settings-problem': next.settings_problem };
  for (const id of ['problem', 'refusal', 'settings-problem']) Object.assign($(id), { textContent: problems[id] ?? '', hidden: !problems[id] });
  $('settings-done').textContent = next.checking ? 'Checking…' : next.settings_done;
  $('address').textContent = next.address;
  $('checks').replaceChildren(...next.checks.map(({ name, ok, detail }) =>
    element('li', `note text ${ok ? 'good' : 'bad'}`, `${ok ? '✓' : '✗'} ${name}: ${detail}`)));
  state = next;
}

function showControls({ mode, running, screen = 'browser' }) {
  for (const part of document.querySelectorAll('[data-on]')) part.hidden = !part.dataset.on.includes(screen);
  const shown = {
    pause: mode === 'running' || mode === 'asking', resume: mode === 'paused', stop: running, hand_back: mode === 'driving',
    take_over: !['driving', 'taking_over', 'offline'].includes(mode), hint: mode === 'driving', controls: mode === 'driving',
  };
  for (const [id, visible] of Object.entries(shown)) $(id).hidden = !visible;
  $('run').disabled = mode !== 'idle';
  $('confirm').disabled = $('open-settings').disabled = mode === 'offline';
  $('mode').textContent = MODES[mode];
  $('mode').className = `badge ${{ running: 'good', paused: 'warn', asking: 'warn', taking_over: 'warn', driving: 'warn', offline: 'bad' }[mode] ?? ''}`;
  document.body.classList.toggle('driving', mode === 'driving');
}

function showQuestion(question) {
  $('question').hidden = !question;
  if (!question) return;
  const confirming = question.kind === 'confirm';
  $('asked').textContent = confirming ? `Allow this? ${question.text}` : `The agent asks: ${question.text}`;
  Object.assign($('reply'), { hidden: confirming, value: confirming ? 'yes' : '' });
  [$('yes').textContent, $('no').textContent] = confirming ? ['Allow', 'Refuse'] : ['Answer', 'Give up'];
  if (!confirming) $('reply').focus();
}

function showLine(line) {
  $('run-view').hidden = false;
  isUnderWay = line.kind !== 'ended';
  if (line.kind === 'ended') {
    const { status, reason, answer, notices } = line.result;
    const said = [reason, answer, ...notices].filter(Boolean).map(text => element('p', 'text', String(text)));
    $('verdict').replaceChildren(Steps.badge(status), ...said);
  }
  const previous = steps.at(-1);
  const step = Steps.fold(steps, line);
  if (previous && previous !== step && rows.has(previous)) showStep(previous);
  if (step?.words || step?.decision || step?.failure) showStep(step);
}

function showStep(step) {
  const list = $('steps');
  const following = list.scrollTop + list.clientHeight >= list.scrollHeight - 40;
  const thought = step.decision?.raw ? step.decision.thought : '';
  const isLast = step === steps.at(-1);
  const isPending = step.words ? isLast && (!step.ended || step.failure) : step.acts.some(({ outcome }) => !(outcome?.ok || outcome?.sent));
  const title = `${step.final ? '' : `${step.number}. `}${Steps.title(step)}${isPending ? ' (not done)' : ''}`;
  const details = element('details', '', element('summary', Steps.tone(step), title, element('span', 'muted', thought)));
  const load = ({ number }) => Object.assign(new Image(), { src: withToken(`/shots/${number}`) });
  details.addEventListener('toggle', () => details.append(...Steps.pictured(step, load), Steps.detail(step)), { once: true });
  details.open = Boolean(rows.get(step)?.firstChild.open);
  const row = element('li', '', details);
  if (rows.has(step)) rows.get(step).replaceWith(row);
  else list.append(row);
  rows.set(step, row);
  if (following) list.scrollTop = list.scrollHeight;
}

function exampleButton({ title, task, url }) {
  const fill = () => { [$('task').value, $('url').value] = [task, url]; };
  return Object.assign(element('button', 'button', title), { type: 'button', onclick: fill });
}

function pastRun({ id, task, time, status, recorded }) {
  const link = (text, what) => Object.assign(element('a', '', text), {
    href: withToken(`/runs/${encodeURIComponent(id)}/${what}`), target: what === 'report' ? '_blank' : '',
  });
  const when = new Date(time * 1000).toLocaleString([], { dateStyle: 'short', timeStyle: 'short' });
  const saving = recorded ? [link('Save recording', 'recording'), link('Export test', 'test')] : [];
  return element('li', '', Steps.badge(status), element('span', 'task', task), element('span', 'muted', when), link('Report', 'report'), ...saving);
}

function showSettings(settings) {
  for (const name of Object.keys(settings)) if ($(name)) $(name).value = settings[name];
  $('api_key').placeholder = settings.has_key ? 'Set. Leave empty to keep it' : 'None';
  $('open-settings').textContent = `Model: ${settings.model || 'built-in'}`;
  $('task').placeholder = settings.model ? 'What should be done?' : 'Steps, such as: click "Contact"; type "Ada" into Name';
}

function saveSettings(order) {
  send(order, { form: Object.fromEntries(new FormData($('model-form'))) });
  $('api_key').value = '';
}

const onSubmit = (id, handler) => $(id).addEventListener('submit', event => {
  event.preventDefault();
  handler();
});
$('url').value = Steps.remembered('url') ?? '';
onSubmit('start', () => {
  Steps.remember('url', $('url').value);
  send('run', { task: $('task').value, url: $('url').value, confirm: $('confirm').checked });
});
// The second click of a slow double click must not answer the next question.
function answer(text) {
  if (state.question) {
    send('answer', { question: state.question.id, text });
    for (const id of ['yes', 'no']) {
      $(id).disabled = true;
      setTimeout(() => { $(id).disabled = false; }, DOUBLE_CLICK_MILLISECONDS);
    }
  }
}
onSubmit('question', () => answer($('reply').value));
onSubmit('model-form', () => saveSettings('save'));
$('confirm').onchange = () => send('confirm', { on: $('confirm').checked });
$('older').onclick = () => send('older');
for (const action of ['pause', 'resume', 'stop', 'take_over', 'hand_back']) $(action).onclick = () => send(action);
$('task').onkeydown = event => {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) $('run').click();
};
$('no').onclick = () => answer(null);
$('open-settings').onclick = () => $('settings').showModal();
$('close-settings').onclick = () => $('settings').close();
$('settings').onclose = () => {
  send('forget');
  showSettings(state.settings);
  $('api_key').value = $('preset').value = $('preset-url').value = '';
};
$('model-form').oninput = ({ target }) => target.name && send('forget');
async function importPreset() {
  send('import', { text: $('preset-url').value.trim() || await $('preset').files[0]?.slice(0, 200_000).text() || '' });
}
$('preset').onchange = () => {
  $('preset-url').value = '';
  if ($('preset').files.length) importPreset();
};
$('import').onclick = importPreset;
$('check').onclick = () => saveSettings('check');
Steps.themeToggle($('theme'));
connect();
