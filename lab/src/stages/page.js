// @ts-check
"use strict";

/**
 * The elements of a function that have the same line or value as `target`.
 * @param {EventTarget | null} target
 * @param {string} attribute
 * @returns {Element[]}
 */
function related(target, attribute) {
  const holder = target instanceof Element ? target.closest(`[${attribute}]`) : null;
  const selector = `[${attribute}="${holder?.getAttribute(attribute)}"]`;
  return Array.from(holder?.closest("section")?.querySelectorAll(selector) ?? []);
}

document.addEventListener("mouseover", (event) => {
  document.querySelectorAll(".lit").forEach((it) => it.classList.remove("lit"));
  for (const attribute of ["data-line", "data-value"]) {
    related(event.target, attribute).forEach((it) => it.classList.add("lit"));
  }
});

document.addEventListener("click", (event) => {
  // Backwards, so that each pane ends at its first row.
  for (const row of related(event.target, "data-line").reverse()) {
    const pane = row.closest("div");
    if (pane && row instanceof HTMLElement && !pane.contains(/** @type {Node} */ (event.target))) {
      pane.scrollTop = row.offsetTop - pane.clientHeight / 3;
    }
  }
});
