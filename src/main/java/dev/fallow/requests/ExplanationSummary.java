package dev.fallow.requests;

import static java.util.Objects.requireNonNull;

import dev.fallow.engine.ActiveConfiguration;
import dev.fallow.engine.NoticeText;
import dev.fallow.engine.SituationLoader;
import dev.fallow.model.Times;
import dev.fallow.model.Truth;
import dev.fallow.model.finding.Finding;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.finding.Mode;
import dev.fallow.model.finding.PendingRestore;
import dev.fallow.model.finding.Phase;
import dev.fallow.model.finding.Sentences;
import dev.fallow.model.finding.Status;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.resource.ResourceRef;
import dev.fallow.model.resource.Setting;
import dev.fallow.model.telemetry.Situation;
import dev.fallow.model.telemetry.TrackedResource;
import dev.fallow.rules.FindingLifecycle;
import dev.fallow.rules.Rules;
import dev.fallow.store.Tables;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Answers an owner's first questions about a resource: what happened to it, what happens next, and what they can do. */
record ExplanationSummary(
        Tables tables,
        ActiveConfiguration config,
        TrackedResource tracked,
        Permissions permissions,
        ZoneId zone,
        Instant now) {
    String say() {
        return String.join(" ", tracked.goneAt() != null ? gone(tracked.goneAt()) : present());
    }

    private ResourceRef subject() {
        return ResourceRef.of(tracked.resource());
    }

    private boolean maySee(String policy) {
        return permissions.maySee(tracked.resource(), policy);
    }

    private String on(Instant time) {
        return " on " + Times.say(time, zone);
    }

    /** The latest action that changed it, if that was a policy's action and has not been taken back. */
    private Optional<Intent> standingAction() {
        return tables.intents().startedOn(subject().key(), 10).stream()
                .filter(intent -> intent.state() == Intent.State.SUCCEEDED)
                .findFirst()
                .filter(intent -> !intent.action().restores()
                        && intent.reversedAt() == null
                        && intent.subject().isSameAs(tracked.resource()) != Truth.FALSE);
    }

    private String done(Intent action) {
        return StringUtils.capitalize(action.action().done())
                + on(requireNonNull(action.endedAt()))
                + (maySee(action.policy()) ? " by policy " + action.policy() + "." : ".");
    }

    private List<String> gone(Instant goneAt) {
        Optional<Intent> delete = standingAction().filter(intent -> intent.action() == Action.DELETE);
        if (delete.isEmpty()) {
            return List.of("Found to be gone" + on(goneAt) + ". Fallow did not delete it.");
        }
        return List.of(
                done(delete.get()),
                tables.restores().get(subject().key()).isPresent()
                        ? "Fallow is recreating it."
                        : delete.get().isReversible()
                                ? NoticeText.wayBack(Action.DELETE, subject())
                                : "Fallow cannot bring it back.");
    }

    private List<String> present() {
        Optional<Intent> underWay =
                tables.intents().openOn(subject().key()).filter(intent -> intent.state() == Intent.State.STARTED);
        if (underWay.isPresent()) {
            return List.of("Being " + underWay.get().action().done() + " now.");
        }
        Optional<PendingRestore> pending = tables.restores().get(subject().key());
        Optional<PendingRestore> restore = pending.map(whole -> permissions.visiblePart(tracked.resource(), whole))
                .filter(part -> !part.isEmpty());
        PowerState power = tracked.resource().usage().power();
        List<String> sentences = new ArrayList<>();
        if (power == PowerState.STOPPED) {
            Optional<Intent> stop = standingAction()
                    .filter(intent -> intent.action() == Action.STOP
                            && !Times.later(Instant.EPOCH, tracked.track().startedAt())
                                    .isAfter(requireNonNull(intent.endedAt())));
            sentences.add(stop.map(this::done).orElse("Stopped, but not by Fallow."));
            restore.map(this::comeback)
                    .or(() -> stop.filter(any -> pending.isEmpty()).map(any -> "It stays off until someone starts it."))
                    .ifPresent(sentences::add);
            coming().ifPresent(sentences::add);
            stop.ifPresent(any -> sentences.add(NoticeText.wayBack(Action.STOP, subject())));
            return sentences;
        }
        if (power != PowerState.NONE) {
            sentences.add(power == PowerState.RUNNING ? "Running." : "Its power state is " + power + ".");
        }
        Optional<Intent> adjustment =
                standingAction().filter(intent -> intent.action().adjusts() && maySee(intent.policy()));
        adjustment.map(this::done).ifPresent(sentences::add);
        restore.map(this::comeback).ifPresent(sentences::add);
        if (restore.isPresent() && adjustment.isPresent()) {
            sentences.add(NoticeText.wayBack(adjustment.get().action(), subject()));
        } else {
            sentences.add(
                    coming().or(this::nextClosing).or(this::whyNothing).orElse("No policy is about to change it."));
        }
        return sentences;
    }

    private String comeback(PendingRestore restore) {
        boolean early = !config.policies().environmentsOf(tracked.resource()).isEmpty()
                && restore.owed().stream().anyMatch(owed -> owed.dueAt().isAfter(now));
        return restore.owed().stream()
                        .map(owed -> (owed.setting().equals(Setting.POWER)
                                        ? "Starts"
                                        : "Its " + owed.setting() + " returns to " + owed.original())
                                + (owed.dueAt().isAfter(now) ? on(owed.dueAt()) : " as soon as possible") + ".")
                        .collect(Collectors.joining(" "))
                + (early ? " That may come earlier, so that its environment is ready by then." : "")
                + (restore.problem() == null
                        ? ""
                        : " The last try failed: " + restore.problem().replaceFirst("\\.?$", "."));
    }

    private List<Finding> findings() {
        return tables.findings().of(subject().key()).stream()
                .filter(finding -> finding.verdict().overruledBy() == null && maySee(finding.policy()))
                .toList();
    }

    /** An action that has been announced, or waits for something. */
    private Optional<String> coming() {
        return findings().stream()
                .filter(finding -> finding.consent() != null
                        && finding.consent().terms().acts()
                        && finding.phase() != Phase.WATCHING)
                .min(Comparator.comparing(finding -> finding.actsAt().orElse(Instant.MAX)))
                .map(finding -> {
                    String what = "Policy " + finding.policy() + " will have it "
                            + finding.verdict().action().done();
                    Duration snooze = config.policies()
                            .named(finding.policy())
                            .map(FindingLifecycle::usualSnooze)
                            .orElse(Duration.ofDays(1));
                    return finding.actsAt()
                                    .filter(now::isBefore)
                                    .map(at -> what + on(at) + unlessPaused(finding.policy()))
                                    .orElseGet(() -> what + ". " + NextStep.of(tables, config, finding, zone) + ".")
                            + " To put it off: " + NoticeText.command("snooze", subject()) + " --for "
                            + Times.spell(snooze);
                });
    }

    private Optional<String> nextClosing() {
        Resource resource = tracked.resource();
        Situation situation = SituationLoader.stored(tables, config.policies(), tracked, now);
        return Rules.project(config.rulebook(), situation, now).stream()
                .filter(verdict -> verdict.status() == Status.PENDING
                        && maySee(verdict.policy())
                        && verdict.overruledBy() == null
                        && verdict.plan().occasion() != null
                        && config.accountSettings().enforces(resource.place()))
                .filter(verdict -> config.policies()
                        .named(verdict.policy())
                        .filter(policy -> policy.mode() == Mode.ENFORCE)
                        .isPresent())
                .flatMap(verdict -> Stream.ofNullable(verdict.recheckAt())
                        .map(at -> Map.entry(
                                at,
                                "Policy " + verdict.policy() + " is due to have it "
                                        + verdict.action().done() + on(at) + unlessPaused(verdict.policy()))))
                .min(Map.Entry.comparingByKey())
                .map(Map.Entry::getValue);
    }

    private String unlessPaused(String policy) {
        return tables.pauseOf(policy).isPresent() ? ", unless it is still paused then." : ".";
    }

    private Optional<String> whyNothing() {
        return findings().stream()
                .min(Comparator.comparing(finding -> finding.verdict().status()))
                .map(finding -> Sentences.of(finding.verdict().summary(), zone) + " (policy " + finding.policy() + "). "
                        + NextStep.of(tables, config, finding, zone) + ".");
    }
}
