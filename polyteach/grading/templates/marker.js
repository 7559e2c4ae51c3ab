// The marking widget's view. Python renders students' work to safe HTML; all else is set as text.

const FRAME = `
  <div class="pm-bar">
    <label>Question <select name="question"></select></label>
    <label>Student <select name="student"></select></label>
    <progress></progress><span class="pm-count"></span>
  </div>
  <details><summary>The question and its solution</summary><div class="pm-prompt"></div></details>
  <div class="pm-sides">
    <div>
      <div class="pm-work" tabindex="0"></div>
      <details><summary>Whole notebook</summary><div class="pm-notebook"></div></details>
    </div>
    <div class="pm-form">
      <p class="pm-note"></p>
      <div class="pm-rubric"></div>
      <div class="pm-bar">
        <label>Points <input name="points" type="number" min="0" step="any"></label>
        <span class="pm-most"></span>
        <button name="none">None</button><button name="full">Full</button>
      </div>
      <textarea name="comment" rows="3" aria-label="Comment" placeholder="Comment for the student"></textarea>
      <div class="pm-comments"></div>
    </div>
  </div>
  <div class="pm-bar">
    <button name="previous">← Previous</button><button name="next">Next →</button>
    <button name="unmarked">Next unmarked</button>
    <span class="pm-message" role="status"></span>
    <button name="publish">Update grades and feedback</button>
  </div>
  <p class="pm-keys">Keys: 1–9 tick a criterion, 0 gives none, F gives full marks, ← and → move.</p>`;

const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

function render({ model, el }) {
  const root = make("div", { className: "polyteach-marker", innerHTML: FRAME, tabIndex: 0 });
  root.dataset.lmSuppressShortcuts = "true";
  el.append(root);
  const part = (name) => root.querySelector(`.pm-${name}, [name=${name}]`);
  const boxes = () => [...part("rubric").querySelectorAll("input")];
  let answer, typing;

  function save() {
    clearTimeout(typing);
    typing = undefined;
    const points = part("points").value === "" ? null : Number(part("points").value);
    const met = boxes().flatMap((box) => (box.checked ? [box.value] : []));
    part("message").textContent = "Saving…";
    model.send({ give: [answer.name, answer.position, points, met, part("comment").value] });
  }

  function saveSoon() {
    clearTimeout(typing);
    typing = setTimeout(save, 500);
  }

  function show(question, position) {
    if (typing) save();
    // Until the next answer arrives, a key must not mark the one that is leaving.
    part("form").inert = true;
    model.send({ show: [question, position] });
  }

  function move(step) {
    const count = answer.students.length;
    show(answer.name, (answer.position + step + count) % count);
  }

  function setAll(checked) {
    for (const box of boxes()) box.checked = checked;
    part("points").value = checked ? answer.points : 0;
    save();
  }

  function addUp() {
    const sum = boxes().reduce((all, box) => all + box.checked * answer.rubric[box.value], 0);
    part("points").value = boxes().every((box) => box.checked) ? answer.points : +sum.toFixed(6);
    save();
  }

  function drawAnswer() {
    answer = model.get("_answer");
    const mark = answer.mark ?? { points: null, met: [], comment: "" };
    const hadFocus = root.contains(document.activeElement);
    part("prompt").innerHTML = answer.prompt + answer.solution;
    part("work").innerHTML = answer.work || "<p><em>No answer was found.</em></p>";
    part("notebook").innerHTML = answer.notebook;
    part("rubric").replaceChildren(
      ...Object.entries(answer.rubric).map(([value, points]) => {
        const checked = mark.met.includes(value);
        const box = make("input", { type: "checkbox", value, checked, onchange: addUp });
        return make("label", {}, box, make("span", {}, value), make("b", {}, String(points)));
      }),
    );
    Object.assign(part("points"), { value: mark.points ?? "", max: answer.points });
    part("most").textContent = `of ${answer.points}`;
    part("comment").value = mark.comment;
    const notes = [];
    if (answer.automatic !== null) notes.push(`Automatic: ${answer.automatic} (${answer.outcome}).`);
    if (answer.earlier) {
      const { points, out_of, comment } = answer.earlier;
      notes.push(`Before the answer or its points changed: ${points ?? "–"} of ${out_of}. ${comment}`);
    }
    part("note").textContent = notes.join(" ");
    part("form").inert = false;
    root.dataset.showing = `${answer.name} ${answer.position}`;
    if (hadFocus && !root.contains(document.activeElement)) root.focus({ preventScroll: true });
  }

  function drawStanding() {
    const { unmarked, automatic, comments, message, failed } = model.get("_standing");
    const left = new Set(unmarked[answer.name]);
    const count = answer.students.length;
    part("question").replaceChildren(
      ...Object.entries(unmarked).map(([name, rest]) => new Option(`${name} (${rest.length} left)`, name)),
      make("optgroup", { label: "Marked automatically" }, ...automatic.map((name) => new Option(name))),
    );
    part("question").value = answer.name;
    part("student").replaceChildren(
      ...answer.students.map((name, i) => new Option(left.has(i) ? name : `${name} ✓`, i)),
    );
    part("student").value = answer.position;
    Object.assign(root.querySelector("progress"), { max: count, value: count - left.size });
    part("count").textContent = `${count - left.size} of ${count} marked`;
    part("unmarked").disabled = !Object.values(unmarked).some((rest) => rest.length);
    part("message").textContent = message;
    part("message").classList.toggle("pm-failed", failed);
    if (failed) part("form").inert = false;
    const used = part("comment").value.split("\n").map((line) => line.trim());
    const offered = comments.filter((line) => !used.includes(line));
    // Rebuilt only on a change: a click is lost if its button is replaced under it.
    if (part("comments").textContent !== offered.join("")) {
      part("comments").replaceChildren(
        ...offered.map((line) => make("button", { onclick: () => reuse(line) }, line)),
      );
    }
  }

  function reuse(line) {
    part("comment").value = `${part("comment").value.trim()}\n${line}`.trim();
    root.focus({ preventScroll: true });
    save();
  }

  function nextUnmarked() {
    const { unmarked } = model.get("_standing");
    const rest = unmarked[answer.name] ?? [];
    const position = rest.find((i) => i > answer.position) ?? rest[0];
    const other = Object.keys(unmarked).find((name) => unmarked[name].length);
    if (position !== undefined) show(answer.name, position);
    else if (other) show(other, null);
  }

  part("question").onchange = (event) => show(event.target.value, null);
  part("student").onchange = (event) => show(answer.name, Number(event.target.value));
  for (const field of [part("points"), part("comment")]) {
    field.oninput = saveSoon;
    field.onblur = () => typing && save();
  }
  part("none").onclick = () => setAll(false);
  part("full").onclick = () => setAll(true);
  part("previous").onclick = () => move(-1);
  part("next").onclick = () => move(1);
  part("unmarked").onclick = nextUnmarked;
  part("publish").onclick = () => model.send({ publish: true });
  root.onkeydown = (event) => {
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (modified || event.target.matches("textarea, select, [type=number]")) return;
    const keys = { ArrowLeft: "previous", ArrowRight: "next", 0: "none", f: "full" };
    const control = keys[event.key] ? part(keys[event.key]) : boxes()[event.key - 1];
    if (!control) return;
    if (!part("form").inert) control.click();
    event.preventDefault();
    event.stopPropagation();
  };

  model.on("change:_answer", drawAnswer);
  model.on("change:_standing", drawStanding);
  drawAnswer();
  drawStanding();
  // The model may hold this answer as it was before its latest mark.
  show(answer.name, answer.position);
}

export default { render };
