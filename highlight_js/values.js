// What a control holds.

// The entries that a list or a tag input shows as chosen.
function entriesOf(core) {
  const select = core.localName === 'select' ? core : kindOf(core) === 'choice' && backingOf(core);
  if (select?.localName === 'select' && (select === core || [...select.selectedOptions].every(option => option.label || !option.value))) {
    return [...select.selectedOptions].filter(option => select === core || option.value).map(option => option.label);
  }
  if (isStandingList(core)) return [...core.querySelectorAll('[aria-selected=true]')].map(nameOf);
  const frame = surfaceOf(core);
  const hints = referredTo(core, 'aria-describedby');
  const label = fold(labelOf(core));
  const isPopUp = element => element.matches('[role=listbox],[role=menu]') && hangsOutOf(frame, element);
  const skip = element => (element.matches('label,legend,button:not([role=option],[role=listitem] *),[data-placeholder]:not([data-placeholder=false])') || isPopUp(element))
    && coreOf(element) !== core || (element === core && core.isContentEditable) || (hints.includes(element) && !core.contains(element));
  return runsOf(frame, element => skip(element) && !(element.matches('label') && holds(element, core)))
    .filter(run => covers(boxOf(frame), ...middleOf(textBox(run.first))) && alphaOf(styleOf(parentOf(run.first)).color) > 0.4)
    .map(run => run.text).filter(text => /[\p{L}\p{N}]/u.test(text) && fold(text) !== label);
}

// A block is a line, and an empty one holds only a line break.
function editedText(root) {
  const lines = [''];
  let fresh = true;
  const write = text => {
    lines[lines.length - 1] += text;
    fresh = false;
  };
  const endLine = () => {
    lines.push('');
    fresh = true;
  };
  const read = element => {
    const keepsSpace = /pre|break-spaces/.test(styleOf(element).whiteSpace);
    for (const node of element.childNodes) {
      if (node.nodeType === Node.TEXT_NODE) {
        const text = keepsSpace ? node.data : node.data.replace(/[ \t\n]+/g, ' ');
        if (keepsSpace || !fresh || /[^ ]/.test(text)) write(text);
      } else if (node.localName === 'br') {
        endLine();
      } else if (node.nodeType === Node.ELEMENT_NODE && hasContent(node) && !(isDecoration(node) && !node.isContentEditable)) {
        const block = !/^(inline|contents)/.test(styleOf(node).display);
        if (block && !fresh) endLine();
        read(node);
        if (block && !fresh) endLine();
      }
    }
  };
  read(root);
  return lines.join('\n').replace(/\n$/, '').replace(/[\u200b\ufeff]/g, '');
}

// What has been typed or slid into the control.
function textIn(core) {
  if (isSectioned(core)) return squeeze(commonAncestor(sectionsIn(core)[0], sectionsIn(core).at(-1)).textContent.replace(/[\u200b\u200e\u2066-\u2069]/g, ''));
  if (isRemoteEditor(core)) {
    const runs = runsOf(surfaceOf(core), undefined, 400).map(run => ({ ...run, box: textBox(run.first) }));
    return runs.sort((one, other) => one.box.top - other.box.top || one.box.left - other.box.left).map(run => run.text).join('\n');
  }
  if (core.isContentEditable) return editedText(core);
  if (isPickerButton(core)) return textOf(core, isIcon);
  if (core.matches('input,textarea')) return isEditable(core) || core.type === 'range' ? core.value : null;
  return kindOf(core) === 'range' ? core.ariaValueNow : null;
}

function valueOf(core) {
  if (core.type === 'password') return null;
  if (kindOf(core) !== 'choice') return kindOf(core) === 'tick' ? null : textIn(core);
  return [...new Set([...entriesOf(core), textIn(core)])].filter(Boolean).join(', ');
}

// The cross of a chosen entry: the last small thing without words in the box that holds that entry alone.
api.removerOf = (ref, entry) => {
  const words = box => runsOf(box).filter(run => /[\p{L}\p{N}]/u.test(run.text) && covers(boxOf(box), ...middleOf(textBox(run.first))));
  const core = byRef(ref);
  const frame = surfaceOf(core);
  const run = words(frame).find(each => fold(each.text) === fold(entry));
  const chip = run && [...climb(run.element, 5, at => at !== frame && !holds(at, core) && words(at).length === 1)].at(-1);
  const parts = chip ? [...everyElement(chip), ...shadowOf(chip) ? everyElement(shadowOf(chip)) : []] : [];
  const crosses = parts.filter(part => isRendered(part) && hasSize(part) && boxOf(part).width < 45 && !words(part).length && !part.matches('img'));
  const cross = crosses.findLast(isControl) ?? crosses.findLast(part => !crosses.includes(parentOf(part)));
  return cross ? describe(cross) : null;
};

// How often some words stand by themselves, as on a tag or as a label.
api.timesShownAlone = text => holdersOf(compact(text), []).filter(holder => isRendered(holder) && !holder.closest(`${ENTRIES},[role=listbox],[role=alert]`)
  && runsOf(closest(holder, at => isApart(at) || at.matches('label')) ?? holder).some(run => fold(run.text) === fold(text))).length;
