// Every correction and suggestion, to approve, undo, restore or download.

import { button, fill, h, inLanguage, latest } from "./dom.js";
import { wayPicker } from "./parts.js";
import { ask, query, say, session, wording } from "./session.js";

const DECISIONS = {
  active: { undo: "undone" },
  undone: { restore: "active" },
  suggested: { approve: "active", reject: "undone" },
};

export function correctionsPage(page) {
  const { model } = session.way;
  const list = h("div.details");
  const search = h("input", { type: "search", maxlength: 200, placeholder: say("search"), "aria-label": say("search") });

  const refresh = latest(
    () => query("corrections", { model, search: search.value }),
    ({ corrections, more }) =>
      fill(
        list,
        corrections.length ? h("ul.sentences.card", {}, corrections.map(row)) : h("p.hint", {}, say("no corrections")),
        more > 0 && h("p.hint", {}, say("more", more)),
      ),
  );

  function row(correction) {
    const { id, state, kind, person, time } = correction;
    const decide = async (state) => {
      await ask("decisions", { model, id, state });
      await refresh();
      list.querySelector(`#correction-${id} button`)?.focus();
    };
    const date = new Date(time).toLocaleDateString(wording(), { dateStyle: "medium" });
    const buttons = Object.entries(DECISIONS[state]).map(([name, next]) => button("plain", say(name), () => decide(next)));
    return h(
      `li.${state}`,
      { id: `correction-${id}` },
      h("p.text", inLanguage(correction.source_language), correction.source),
      h("p.text", inLanguage(correction.target_language), correction.target),
      h(
        "div.actions",
        {},
        h(`span.badge.${state}`, {}, say(`state.${state}`)),
        kind === "term" && h("span.badge", {}, say("term")),
        h("small", {}, h("bdi", {}, person), ` · ${date}`),
        buttons,
      ),
    );
  }

  const download = (form) => async () => {
    const href = URL.createObjectURL(await query("export", { model, form }));
    h("a", { href, download: `${session.models[model].name}-corrections.${form}` }).click();
  };
  const downloads = ["xlsx", "csv", "tmx"].map((form) => button("plain", `↓ ${form.toUpperCase()}`, download(form)));
  search.addEventListener("input", () => refresh(200));
  fill(page, session.models[1] && wayPicker(() => correctionsPage(page)), h("div.actions.tools", {}, search, downloads), list);
  return refresh();
}
