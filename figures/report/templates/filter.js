"use strict";
const form = document.getElementById("filter");
const { verdict, words, unfold, count } = form.elements;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
// Compatibility forms make the italic and script letters of formulas match what is typed.
const plain = (text) => text.normalize("NFKC").toLowerCase();
const ignored = new RegExp(form.dataset.ignored, "g");
const numbered = new RegExp(form.dataset.numbered);
const entries = all(".entry").map((element) => ({
  element,
  names: element.dataset.names.split(" "),
  // The command repeats the run's options in every entry.
  text: plain(all(":scope > :not(.rerun)", element).map((part) => part.textContent).join(" ")),
}));
const alwaysOpen = new Set(all(".steps[open]"));

// A name such as "Theorem 1.3" or "(42)" means what the paper calls so. Other words are looked for.
function finder(typed) {
  const key = typed.replace(ignored, "");
  const isNamed = ({ names }) => names.includes(key);
  if (/\d|appendix/.test(typed) && entries.some(isNamed)) return isNamed;
  if (numbered.test(typed)) return () => false;
  const parts = typed.split(/\s+/).filter(Boolean);
  return ({ text }) => parts.every((part) => text.includes(part));
}

function filter() {
  const typed = plain(words.value).trim();
  const isFound = finder(typed);
  const filtering = Boolean(verdict.value || typed);
  for (const entry of entries) {
    const hasVerdict = !verdict.value || entry.element.dataset.verdict === verdict.value;
    entry.element.classList.toggle("unmatched", !(hasVerdict && isFound(entry)));
  }
  const matched = (root, kind = ".entry") => all(`${kind}:not(.unmatched)`, root).length;
  for (const part of all(".group, .row, .steps")) part.hidden = !matched(part);
  for (const steps of all(".steps")) steps.open = filtering || unfold.checked || alwaysOpen.has(steps);
  form.classList.toggle("filtering", filtering);
  const equations = filtering ? matched(document, ".equation") : 0;
  count.value =
    `${matched(document, ".claim")} of ${all(".claim").length} claims` +
    (equations ? `, ${equations} equation${equations > 1 ? "s" : ""}` : "");
  document.getElementById("nothing").hidden = matched(document) > 0;
  fitFormulas();
}

function showFirstResult() {
  const start = document.getElementById("results").getBoundingClientRect().top;
  const isSticky = getComputedStyle(form).position === "sticky";
  scrollBy(0, isSticky ? start - form.offsetHeight : form.getBoundingClientRect().top);
}

// A formula that is too wide is set smaller, or broken anywhere if the browser can, and at last
// says that it scrolls. The style sheet has a class for each of these.
function fitFormulas() {
  let wide = all(".formula");
  for (const fit of ["", "small", "smaller", "wraps", "smallest", "scrolls"]) {
    for (const formula of wide) formula.className = `formula ${fit}`;
    wide = wide.filter((formula) => formula.scrollWidth > formula.clientWidth + 1);
  }
}

// The browser's own memory of the form is switched off, so that history holds the only copy.
function remember() {
  history.replaceState({ verdict: verdict.value, words: words.value, unfold: unfold.checked }, "");
}

function restore() {
  if (history.state) {
    verdict.value = history.state.verdict;
    words.value = history.state.words;
    unfold.checked = history.state.unfold;
  }
  filter();
  if (!history.state) reveal(location.hash);
  remember();
}

function reveal(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  if (target?.matches(".unmatched")) {
    form.reset();
    filter();
  }
  target?.closest("details")?.setAttribute("open", "");
  target?.scrollIntoView();
}

form.addEventListener("input", () => {
  filter();
  remember();
  showFirstResult();
});
form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("click", ({ target }) => {
  const hash = target.closest("a")?.getAttribute("href");
  if (hash && hash === location.hash) reveal(hash);
});
let fitting;
for (const name of ["toggle", "resize"]) {
  addEventListener(name, () => {
    cancelAnimationFrame(fitting);
    fitting = requestAnimationFrame(fitFormulas);
  }, true);
}
addEventListener("popstate", restore);
addEventListener("pageshow", restore);
addEventListener("beforeprint", () => {
  const folded = all("details:not([open], .screen-only)");
  const setOpen = (open) => folded.forEach((details) => (details.open = open));
  setOpen(true);
  addEventListener("afterprint", () => setOpen(false), { once: true });
});
form.hidden = false;
new ResizeObserver(() => {
  document.body.style.setProperty("--filter-height", `${form.offsetHeight}px`);
}).observe(form);
