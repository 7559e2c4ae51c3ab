// A question shows an option's explanation once the student has committed to it.

function explain(question) {
  const chosen = Number(question.querySelector("input:checked").value);
  const labels = question.querySelectorAll(".pt-options > label");
  const explanations = question.querySelectorAll(".pt-why");
  question.classList.toggle("pt-marked", Boolean(question.querySelector(".pt-right")));
  explanations.forEach((why, i) => {
    why.hidden = i !== chosen;
    labels[i].classList.toggle("pt-answer", why.classList.contains("pt-right"));
  });
}

// Listens on the root, because an explorer's question changes with its state.
function enableQuestions(root) {
  root.addEventListener("change", ({ target }) => {
    const question = target.closest(".pt-question");
    const commit = question?.querySelector("[data-commit]");
    if (commit) commit.disabled = false;
    else if (question) explain(question); // The other options' explanations are open now.
  });
  root.addEventListener("click", ({ target }) => {
    if (!target.matches("[data-commit]")) return;
    const question = target.closest(".pt-question");
    question.querySelector("input:checked").focus({ preventScroll: true });
    target.remove();
    explain(question);
  });
}
