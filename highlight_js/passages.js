// What the page says, in pieces that follow its markup and so are the same at any size of window.

const PHRASING = 'a,abbr,b,bdi,cite,code,del,em,font,i,ins,kbd,mark,output,q,s,slot,small,span,strong,sub,sup,time,u,var,[datetime]';
const OPERATED = `button,label,nav,footer,thead,summary,${ENTRIES},[role=button],[role=tab],[role=navigation],[role=menu],[role=tooltip],[role=combobox]`;
// Plain words that authors give to messages which have no role.
const SOUNDS_WRONG = /(^|[\s_-])(errors?|errorlist|errornote|danger|invalid|negative)($|[\s_-])/i;
const SOUNDS_LIKE_NEWS = /(^|[\s_-])(alert|flash|toast|snackbar|notification|notice|success|warning)($|[\s_-])/i;
const LONGEST_MESSAGE = 400;

const passageOf = cached(element => {
  const parent = parentOf(element);
  const inSentence = parent && (element.matches(PHRASING) || shadowOf(parent)?.contains(element)) && (ownText(parent) || passageOf(parent) !== parent);
  return inSentence ? passageOf(parent) : element;
});

const channelsOf = colour => colour.startsWith('rgb') && alphaOf(colour) > 0 ? colour.match(/[\d.]+/g).slice(0, 3).map(Number) : [0, 0, 0];

function isTinted(element) {
  const channels = channelsOf(styleOf(element).backgroundColor);
  const isPale = Math.min(...channels) > 170 || alphaOf(styleOf(element).backgroundColor) < 0.3;
  return isPale && Math.max(...channels) - Math.min(...channels) >= 16 && boxOf(element).width > 150;
}

// What an element's text is to a reader. It passes this on to its descendants.
const standingOf = cached(element => {
  const outer = parentOf(element) ? standingOf(parentOf(element)) : 'plain';
  const isBrief = () => element.textContent.length < LONGEST_MESSAGE && !fieldsIn(element) && !isWholePage(element);
  const classes = element.getAttribute('class') ?? '';
  if (element.role === 'alert' && isBrief()) return SOUNDS_WRONG.test(classes) || outer === 'error' ? 'error' : 'alert';
  if (outer === 'data') return element.role === 'status' ? 'message' : outer;
  if (element.matches(OPERATED) || (outer === 'plain' && element.matches('a[href]'))) return 'control';
  if (/control|error/.test(outer)) return outer;
  if (SOUNDS_WRONG.test(classes) && !element.matches(`${HEADINGS},tr`) && isBrief()) return 'error';
  if (/alert|toast|message/.test(outer)) return outer;
  if (element.matches(`${LANDMARKS.row},[role=log]`)) return 'data';
  if (styleOf(element).position === 'fixed' && !fillsTheView(element) && !element.matches(`${DIALOGS},header`) && isBrief()) return 'toast';
  if ((element.matches(`${LIVE},output`) || SOUNDS_LIKE_NEWS.test(classes) || isTinted(element)) && isBrief()) return 'message';
  if (element.matches(ROWS)) return 'data';
  return element.matches(HEADINGS) ? (rankOf(element) === 1 ? 'heading' : 'subheading') : outer;
});

function kindOfText(element) {
  const [red, green, blue] = channelsOf(styleOf(element).color);
  const standing = standingOf(element);
  if (standing !== 'plain' || !/\p{L} +\S/u.test(ownText(element))) return standing;
  return red > 150 && green < red / 2 && blue < red / 2 ? 'error' : green > 100 && red < green * 0.6 && blue < green * 0.8 ? 'message' : standing;
}

const latestOrigin = cached(node => {
  const [own, outer] = [origins.get(node), parentOf(node) && latestOrigin(parentOf(node))];
  return outer && (!own || outer.order > own.order) ? outer : own;
});

const rowAround = cached(element => element && (element.matches(ROWS) ? partsOfRow(element)[0] : rowAround(parentOf(element))));
const timeAround = cached(element => element && (element.matches('time,[datetime]') ? element : timeAround(parentOf(element))));
const KINDS_BY_WEIGHT = ['error', 'alert', 'toast', 'message', 'heading', 'subheading', 'plain', 'data', 'control'];

// Each is [text, kind, row, column, written since the action, by the page's own doing, all of its element's text].
api.passages = withColumns => {
  const [passages, rows, times] = [new Map(), new Map(), new Set()];
  const add = (holder, text, kind, node) => {
    if (!passages.has(holder)) passages.set(holder, { text: '', kind, fresh: !!lastAction?.loading, chance: false });
    const passage = passages.get(holder);
    const origin = latestOrigin(node);
    passage.text += text;
    if (KINDS_BY_WEIGHT.indexOf(kind) < KINDS_BY_WEIGHT.indexOf(passage.kind)) passage.kind = kind;
    passage.fresh ||= !!origin && origin.action === lastAction;
    passage.chance ||= !!origin?.chance;
  };
  const space = element => { if (passages.has(passageOf(element))) passages.get(passageOf(element)).text += ' '; };
  const frames = walkShown([document.documentElement].filter(Boolean), {
    edge: element => parentOf(element) && passageOf(element) === element && space(parentOf(element)),
    field: field => {
      if (field.localName === 'select' && isStandingList(field)) for (const option of field.options) add(option, `${shortNameOf(field)}: ${option.label}`, 'data', option);
      else if (rowAround(field) && isField(field) && !isBacking(field) && valueOf(field)) add(field, valueOf(field), 'data', field);
    },
    text: (node, element) => {
      const time = timeAround(element);
      if (!/\S/.test(node.data)) space(element);
      else if (!clocks.has(element) && !times.has(time)) add(passageOf(time ?? element), time && !withColumns ? '<time>' : node.data, kindOfText(element), node);
      if (time && !withColumns && /\S/.test(node.data)) times.add(time);
    },
  });
  const numberOf = row => (row ? rows.get(row) ?? rows.set(row, rows.size + 1).size : 0);
  return {
    frames,
    passages: [...passages].map(([holder, { text, kind, fresh, chance }]) => [
      squeeze(text).slice(0, 2000), kind, kind === 'data' ? numberOf(rowAround(holder)) : 0, withColumns ? columnOf(holder) : '',
      fresh, chance, !holder.firstElementChild || squeeze(holder.textContent) === squeeze(text),
    ]),
    unprompted: unpromptedOf(lastAction),
    restyled: [...lastAction?.classesBefore ?? []].flatMap(([element, before]) => [
      ...[...element.classList].filter(name => !before.includes(name)).map(name => `+${name}`),
      ...before.filter(name => name && !element.classList.contains(name)).map(name => `-${name}`),
    ]),
  };
};
