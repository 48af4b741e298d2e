"""Entering an engine in a store, if it is still the one whose results are there."""

import textwrap
from dataclasses import asdict

from engines.registry import fingerprint_of
from engines.secrets import MASK
from engines.spec import Spec
from harness.execution.loading import Entrant
from harness.execution.recording import Recorder
from harness.execution.workers.pool import Pool
from harness.model.outcome import Outcome
from harness.model.run import Identity
from harness.storage.writer import Store

_EXAMPLES_DIGEST = "examples_digest"  # stored among a learner's options
_SECRETS = "secrets"  # what --ignore-change calls the values that are masked in a spec
_LEAST_BOARDS, _MOST_BOARDS = 8, 1000  # to ask again: as many as take about a second


def enrol(entrant: Entrant, store: Store, pool: Pool) -> Recorder:
    """Raises `InputError` if the store holds another engine's results under the same label."""
    plan, label = entrant.plan, _stored_label(entrant, store)
    before = store.identity(label)
    store.rename(label, entrant.label)
    seeds = range(plan.seed, plan.seed + max(plan.seeds, store.seeds(entrant.label)))
    examples = [] if entrant.examples is None else plan.training.digests(entrant.examples, seeds)
    now, about = _identity(entrant, examples), entrant.description
    engine = store.enrol(entrant.label, now, plan.seeds, entrant.traits, about.summary)
    recorder = Recorder(entrant, store, engine)
    if about.unavailable:
        recorder.stop(f"could not start: {about.unavailable}")
    if before and now.fingerprint is not None:
        _require_same_settings(entrant, before, now, store)
        if not _has_same_spec(entrant, before, label):
            _require_only_other_secrets(recorder, before, store)
        if examples and before.options.get(_EXAMPLES_DIGEST) not in examples:
            raise store.conflict(f"{label} learned from other examples than it would get now")
        _require_same_files(recorder, before, store)
        if not recorder.is_stopped:
            _require_no_new_files(recorder, store, pool)
    return recorder


def require_same_answers(recorder: Recorder, store: Store, pool: Pool) -> None:
    """Before adding to an engine's decisions, ask some again, for a change that no file shows."""
    entrant = recorder.entrant
    if entrant.traits.costly or not entrant.traits.deterministic:
        return
    rows = store.first_answers(recorder.id, entrant.plan.seed, _MOST_BOARDS)
    now = _ask(recorder, [row.board for row in rows], _LEAST_BOARDS, pool)
    differing = [row for row in rows if row.outcome.contradicts(now.get(row.board, row.outcome))]
    if not differing:
        return
    # A new process takes the boards in reverse, in case answers depend on chance or on the past.
    pool.close_idle()
    again = _ask(recorder, list(now)[::-1], len(now), pool)
    if not any(again[board].contradicts(now[board]) for board in again):
        board, before = differing[0].board, differing[0].outcome
        raise store.conflict(
            f'{entrant.label} answered "{board}" with {before.describe()}. It now answers '
            f"{now[board].describe()}, so it, or something that it uses, has changed"
        )
    recorder.warn("its answers vary, so only its files could show whether it has changed.")


def _ask(recorder: Recorder, boards: list[str], least: int, pool: Pool) -> dict[str, Outcome]:
    launch, outcomes = recorder.entrant.launch(recorder.entrant.plan.seed), list[Outcome]()
    while len(outcomes) < min(least, len(boards)):
        reply = pool.submit(launch, boards[len(outcomes) :]).result()
        if not recorder.take_in(reply) or reply.refusal:
            break
        outcomes += reply.outcomes
    return dict(zip(boards, outcomes, strict=False))


def _identity(entrant: Entrant, examples: list[str]) -> Identity:
    spec, options = entrant.stored_spec, dict(entrant.description.options)
    for name in entrant.traits.incidental_options:
        options.pop(name, None)
    if examples:
        options |= {"examples": str(entrant.examples), _EXAMPLES_DIGEST: examples[-1]}
        options |= {"train_game": str(entrant.train_game)} if entrant.train_game else {}
    limits = entrant.plan.limits.settled(entrant.traits.timeout)
    secrets = spec.secrets_digest(entrant.label)
    return Identity(str(spec), entrant.description.fingerprint, options, limits, secrets)


def _stored_label(entrant: Entrant, store: Store) -> str:
    """An older release may have labelled the same spec with more or less of it masked."""
    if not (entrant.spec.given_label or store.has_decisions(entrant.label)):
        for label in store.labels():
            before = (MASK in label or label == entrant.spec.text) and store.identity(label)
            if before and before.spec == label and _has_same_spec(entrant, before, label):
                return label
    return entrant.label


def _has_same_spec(entrant: Entrant, before: Identity, label: str) -> bool:
    return before.secrets == entrant.stored_spec.secrets_digest(label, before.spec)


def _require_same_settings(entrant: Entrant, before: Identity, now: Identity, store: Store) -> None:
    limits = [asdict(each.limits) if each.limits else {} for each in (before, now)]
    for old, new in [(before.options, now.options), limits]:
        # How long set-up may take has no bearing on any decision.
        for name in sorted((old.keys() & new.keys()) - {"setup_timeout", _EXAMPLES_DIGEST}):
            if old[name] != new[name] and MASK not in f"{old[name]} {new[name]}":
                raise store.conflict(f"{entrant.label} had {name} {old[name]}, not {new[name]}")


def _require_only_other_secrets(recorder: Recorder, before: Identity, store: Store) -> None:
    entrant, old = recorder.entrant, str(Spec(before.spec))
    if old != str(entrant.stored_spec):
        raise store.conflict(f"{entrant.label} was {old}, not {entrant.stored_spec}")
    if _SECRETS not in entrant.plan.ignore_change:
        is_known = before.secrets or MASK not in before.spec
        doubt = "" if is_known else ", as far as this older store can tell"
        change = f"{entrant.label} had other values where its spec is masked{doubt}"
        raise store.conflict(change, [_SECRETS])
    store.add_ignored_change(recorder.id, _SECRETS)


def _require_same_files(recorder: Recorder, before: Identity, store: Store) -> None:
    label, digests = recorder.entrant.label, recorder.entrant.description.digests
    old = store.files(label)
    changed = recorder.files.changed_on_disk()
    # Compare as if the ignored files were unchanged.
    undone = {new: old.get(path) or new for path, new in store.files(label).items() if new}
    fingerprints = {fingerprint_of(digests), fingerprint_of({undone.get(d, d) for d in digests})}
    if changed or before.fingerprint not in fingerprints:
        names = textwrap.shorten(", ".join(changed), 500, placeholder=" …")
        change = f"{label} ran, and its source or rule files have changed since"
        raise store.conflict(f"{change}: {names}" if names else change, changed)


def _require_no_new_files(recorder: Recorder, store: Store, pool: Pool) -> None:
    """Look for new files where it chooses from several, then set it up and see what it reads."""
    entrant = recorder.entrant
    if new := recorder.files.new_on_disk():
        raise store.conflict(f"{entrant.label} ran without the new file {new[0]}", new)
    reply = pool.submit(entrant.launch(entrant.plan.seed), []).result()
    if new := recorder.files.newly_read(reply.files, entrant.description.digests):
        raise store.conflict(f"{entrant.label} did not read {new[0]}, as it does now", new)
    recorder.take_in(reply)
