// Where one item of a list lies against another, for a drag that reorders them.

// The children of their common parent that hold each.
function itemsOf(one, other) {
  const list = commonAncestor(one, other);
  return [one, other].map(element => closest(element, at => parentOf(at) === list));
}

api.itemBox = (ref, otherRef) => {
  const [one, other] = [successorOf(ref), successorOf(otherRef)];
  const item = one && (other && itemsOf(one, other)[0] || one);
  return item && cornersOf(boxOf(item));
};

// Null if either has gone.
api.liesJust = (ref, otherRef, before) => {
  const [one, other] = [successorOf(ref), successorOf(otherRef)];
  if (!one || !other) return null;
  const [item, neighbour] = itemsOf(one, other);
  if (!item || !neighbour) return false;
  const inReadingOrder = (first, second) => {
    const [a, b] = [boxOf(first), boxOf(second)];
    return Math.abs(a.top - b.top) < Math.min(a.height, b.height) / 2 ? a.left - b.left : a.top - b.top;
  };
  const shown = [...parentOf(item).children].filter(each => isRendered(each) && hasSize(each) && each.textContent.trim()).sort(inReadingOrder);
  return shown.indexOf(neighbour) - shown.indexOf(item) === (before ? 1 : -1);
};

api.whenListIsStill = async (ref, otherRef) => {
  const [one, other] = [successorOf(ref), successorOf(otherRef)];
  const list = one && other ? commonAncestor(one, other) : document.body;
  await whenStill(one ?? list, true);
  await whenAnimationsEnd(list);
};
