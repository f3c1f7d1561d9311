// What the fields of a page hold, and which of them a control would send.

// The other fields of a table are its data.
const edited = new WeakSet();
listen('input change', event => edited.add(event.composedPath()[0]));

function formOf(subject) {
  const row = subject.closest(LANDMARKS.row);
  if (row && row.parentElement.childElementCount > 1 && !(subject.form && subject.type === 'submit') && !isField(subject)) return row;
  return subject.form ?? closest(subject, at => at.matches(`form,${DIALOGS}`)) ?? document.documentElement;
}

api.fields = (ref, all) => {
  const subject = ref ? byRef(ref) : focused();
  const form = subject ? formOf(subject) : document.body?.isContentEditable && document.body;
  const isSent = core => !!form && (holds(form, core) || core.form === form) && !isBehindModal(surfaceOf(core));
  const isData = core => !!rowAround(core) && !edited.has(core) && !checkedOf(core);
  const cores = [...everyElement()].filter(element => element.matches(`${CORES},${TICKS},[role=group]`) && !isData(element)).map(coreOf);
  const fields = [...new Set(cores)].filter(core => kindOf(core) && isReadable(core) && !core.closest(ENTRIES) && (all || isSent(core)));
  return {
    frames: [...document.querySelectorAll('iframe')].filter(isRendered).map(frameBox),
    fields: fields.map(core => ({
      ref: refOf(core),
      name: shortNameOf(core) || core.getAttribute('name') || roleOf(core),
      row: rowAround(core) ? cellsOf(rowAround(core)).find(text => /\p{L}/u.test(text) && !/\b(now|ago)\b/.test(text) && text !== valueOf(core)) ?? '' : '',
      role: roleOf(core),
      holds: kindOf(core),
      value: kindOf(core) === 'tick' ? checkedOf(core) : valueOf(core),
      is_sent: isSent(core),
    })).filter(({ value }) => value !== null),
  };
};
