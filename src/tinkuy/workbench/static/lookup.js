// A word: how the model translates it, the forms that it takes, and the corpus sentences that have it.

import { button, fill, h, inLanguage, latest, section, wordsOf } from "./dom.js";
import { corpusSentences, letterKeys, standing, wayPicker } from "./parts.js";
import { ask, say, session } from "./session.js";

export function lookupPage(page, word = session.word) {
  const { model, source, target } = session.way;
  const found = h("div.details", { "aria-live": "polite" });
  const attributes = { type: "search", maxlength: 200, placeholder: say("a word"), "aria-label": say("a word") };
  const input = h("input.text.search", { ...attributes, value: word, ...inLanguage(source) });

  const refresh = latest(
    () => {
      session.word = input.value;
      return input.value.trim() ? ask("lookup", { model, target, text: input.value }) : null;
    },
    (reply) => fill(found, reply ? entry(reply) : h("p.hint", {}, say("lookup help"))),
  );

  function entry({ draft, forms, examples }) {
    const translations = [draft.text, ...draft.alternatives];
    const isKnown = examples.length || draft.corrected || draft.from_glossary.length;
    const chip = ([form, count]) => {
      const choose = () => {
        input.value = form;
        input.focus();
        return refresh();
      };
      return button("chip", [h("span.text", inLanguage(source), form), h("small", {}, String(count))], choose);
    };
    return [
      h(
        "div.card.output",
        {},
        h("div.title", {}, h("p.text.headword", inLanguage(source), draft.source), standing([draft])),
        h("p.text.translation", inLanguage(target), translations.join(" · ")),
        !isKnown && h("p.hint", {}, say("not in corpus")),
      ),
      forms.length > 0 && section(say("forms"), h("div.links", {}, forms.map(chip))),
      examples.length > 0 &&
        section(say("examples"), corpusSentences(examples, wordsOf(draft.source), wordsOf(translations.join(" ")))),
    ];
  }

  input.addEventListener("input", () => refresh(200));
  fill(page, wayPicker(() => lookupPage(page)), h("div.card", {}, input, letterKeys(input, source)), found);
  input.focus();
  return refresh();
}
