// Pieces that several pages share.

import { button, fill, h, inLanguage, marked } from "./dom.js";
import { chooseWay, languageName, lettersOf, say, session } from "./session.js";

// Buttons that type a language's special letters. They take one Tab stop, and the arrow keys move among them.
export function letterKeys(input, code, extra = []) {
  const letters = [...new Set([...extra, ...lettersOf(code)])];
  if (!letters.length) return null;
  const type = ({ currentTarget, detail }) => {
    input.setRangeText(currentTarget.textContent, input.selectionStart, input.selectionEnd, "end");
    input.dispatchEvent(new Event("input"));
    setCapitals(false);
    if (detail) input.focus(); // From the keyboard, the focus stays among the letters.
  };
  const keys = letters.map((letter) => button("key.text", letter, type, { tabindex: -1, lang: code }));
  const setCapitals = (on) => {
    shift.setAttribute("aria-pressed", on);
    keys.forEach((key, place) => fill(key, on ? letters[place].toUpperCase() : letters[place]));
  };
  const toggle = () => setCapitals(shift.getAttribute("aria-pressed") !== "true");
  const shift = button("key", "⇧", toggle, { "aria-label": say("capitals"), "aria-pressed": "false" });
  const all = [shift, ...keys];
  const onkeydown = ({ key, target }) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (step) all.at((all.indexOf(target) + step) % all.length).focus();
  };
  const onmousedown = (event) => event.preventDefault(); // A phone's keyboard stays open.
  return h("div.keys", { role: "toolbar", "aria-label": say("letters"), onkeydown, onmousedown }, all);
}

// The choice of direction. `changed` is told whether the two languages were swapped.
export function wayPicker(changed) {
  const { ways, way, models } = session;
  const label = (each) =>
    `${languageName(each.source)} → ${languageName(each.target)}` + (models[1] ? ` (${models[each.model].name})` : "");
  const reverse = ways.find((each) => each.model === way.model && each.target === way.source);
  const choose = (chosen, control) => {
    chooseWay(chosen);
    changed(chosen === reverse);
    document.querySelector(`.ways ${control}`).focus();
  };
  const onchange = ({ target }) => choose(ways[target.selectedIndex], "select");
  const options = ways.map((each) => h("option", { selected: each === way }, label(each)));
  return h(
    "div.ways",
    {},
    h("select", { onchange, "aria-label": say("direction") }, options),
    reverse && button("round", "⇄", () => choose(reverse, "button"), { "aria-label": say("swap"), title: say("swap") }),
  );
}

export function corpusSentences(pairs, sourceWords, targetWords) {
  const { source, target } = session.way;
  const sentence = (pair) =>
    h(
      "li",
      {},
      h("p.text", inLanguage(source), marked(pair.source, sourceWords)),
      h("p.text", inLanguage(target), marked(pair.target, targetWords)),
      h("small", {}, `${pair.file}, ${say("row", pair.row)}`),
    );
  return h("ul.sentences.card", {}, pairs.map(sentence));
}

// Who vouches for a translation: a speaker, the corpus, or nobody.
export function standing(drafts) {
  const human = drafts.every((draft) => draft.corrected || draft.from_memory);
  const kind = !human ? "draft" : drafts.some((draft) => draft.corrected) ? "corrected" : "remembered";
  return h(`span.badge.${kind}`, {}, say(`badge.${kind}`));
}

export function termsOfUse(terms) {
  return terms && h("p.hint", {}, `${say("terms")}: ${terms}`);
}
