// A list is one stop for Tab. The arrows move within it, and Enter, Space or a click chooses.
// Every other key is left to the browser.

const PAGE = 10;

/**
 * Where a key leads in a list of rows; undefined if it is no such key.
 * @param {string} key @param {number} index @param {number} count
 */
export function stepInList(key, index, count) {
  const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -PAGE, PageDown: PAGE, Home: -count, End: count }[key];
  return step && Math.min(Math.max(index + step, 0), count - 1);
}

/** @param {HTMLElement} list @param {HTMLElement | undefined} item */
export function makeTabStop(list, item) {
  if (!item) return;
  list.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
  item.tabIndex = 0;
}

/**
 * The list's items have a tabindex, and their numbers in data-index.
 * @param {HTMLElement} list
 * @param {(key: string, index: number) => HTMLElement | undefined} neighbour
 * @param {(index: number) => void} [choose]
 */
export function steer(list, neighbour, choose) {
  /** @param {(item: HTMLElement, index: number, event: any) => void} handle */
  const onItem = (handle) => (/** @type {Event} */ event) => {
    const item = event.target instanceof Element && event.target.closest("[data-index]");
    if (item instanceof HTMLElement) handle(item, Number(item.dataset.index), event);
  };
  list.addEventListener("focusin", onItem((item) => makeTabStop(list, item)));
  list.addEventListener("click", onItem((item, index) => {
    const selection = getSelection();
    if (selection?.isCollapsed || !selection?.containsNode(item, true)) choose?.(index);
  }));
  list.addEventListener("keydown", onItem((_, index, /** @type {KeyboardEvent} */ event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
    const chooses = choose && (event.key === "Enter" || event.key === " ");
    const next = chooses ? undefined : neighbour(event.key, index);
    if (chooses || next) event.preventDefault();
    if (chooses) choose(index);
    next?.focus();
  }));
}
