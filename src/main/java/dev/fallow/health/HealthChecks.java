package dev.fallow.health;

import static java.util.Objects.requireNonNull;

import dev.fallow.engine.ActiveConfiguration;
import dev.fallow.engine.SituationLoader;
import dev.fallow.engine.wake.Sequence;
import dev.fallow.model.Times;
import dev.fallow.model.Words;
import dev.fallow.model.booking.Booking;
import dev.fallow.model.finding.Address;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.finding.Notice;
import dev.fallow.model.finding.PendingRestore;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.resource.ResourceRef;
import dev.fallow.rules.plan.RestoreDecision;
import dev.fallow.store.BillRead;
import dev.fallow.store.Pass;
import dev.fallow.store.ServiceFault;
import dev.fallow.store.Tables;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds Fallow's own problems in the store. */
record HealthChecks(Tables tables, ActiveConfiguration config, Instant now, Instant wallTime) {
    private static final int PASSES_BEFORE_AN_ALERT = 3;
    private static final Duration LATE = Duration.ofMinutes(5);
    private static final Duration LONGEST_START = Duration.ofMinutes(20);
    private static final Duration LONGEST_PASS = Duration.ofHours(1);
    private static final Duration AGENT_QUIET = Duration.ofMinutes(30);
    private static final int DETAILS = 5;
    private static final int NOTICES_SEARCHED = 500;

    /**
     * How long a problem that {@link #passing} finds must last in wall time before it counts. A daemon that has just
     * started, or whose clock runs fast as in the demo, needs that long to catch up.
     */
    static Duration patience(Problem.Type type) {
        return switch (type) {
            case STARTS_LATE -> Duration.ofSeconds(20);
            case STAGES_FAILING, PASS_STALLED, AGENTS_QUIET, PROMETHEUS_UNREADABLE -> Duration.ofMinutes(2);
            case NOTICES_STUCK, WEBHOOK_FAILING -> Duration.ofMinutes(5);
            case DAEMON_DOWN, ACCOUNT_UNREADABLE, POLICIES_REJECTED, PROTECTIONS_UNMATCHED, BILL_UNREADABLE ->
                Duration.ZERO;
        };
    }

    /** The problems that count at once. They are cheap to find. */
    List<Sighting> immediate() {
        return Stream.of(accounts(), bills(), protections(), faults(true))
                .flatMap(some -> some)
                .toList();
    }

    /** The problems that often pass by themselves. Finding them reads every pending restore and every agent. */
    List<Sighting> passing() {
        return Stream.of(lateStarts(), stalledPasses(), notices(), agents(), faults(false))
                .flatMap(some -> some)
                .toList();
    }

    private Stream<Pass> passes() {
        return tables.passes().all().stream()
                .filter(pass -> config.accountSettings().accounts().containsKey(pass.account()));
    }

    private Stream<Sighting> accounts() {
        return passes().filter(pass -> !pass.problems().isEmpty())
                .map(pass -> new Sighting(
                        new Problem(
                                Problem.Type.ACCOUNT_UNREADABLE,
                                pass.account(),
                                "Account " + pass.account() + " could not be read fully in its last "
                                        + (pass.failedInARow() > 1 ? pass.failedInARow() + " passes" : "pass"),
                                first(pass.problems().stream()
                                        .map(problem -> problem.part() + ": " + problem.message())),
                                "Run 'fallow doctor', which names the fix. An expired secret or a missing role is the usual cause. Until then Fallow cannot stop or start what it cannot read."),
                        Set.of(),
                        pass.failedInARow() >= PASSES_BEFORE_AN_ALERT));
    }

    private Stream<Sighting> stalledPasses() {
        return passes().flatMap(pass -> Stream.ofNullable(pass.unfinishedSince())
                .filter(since -> since.plus(LONGEST_PASS).isBefore(now))
                .map(since -> Sighting.of(new Problem(
                        Problem.Type.PASS_STALLED,
                        pass.account(),
                        "No pass over account " + pass.account() + " has finished for "
                                + Times.say(Duration.between(since, now)),
                        List.of(),
                        "Read the daemon's log, and run 'fallow doctor' to check Kafka."))));
    }

    private Stream<Sighting> lateStarts() {
        List<PendingRestore> late = tables.restores().all().stream()
                .filter(restore -> isLate(restore) && !isOnItsWay(restore))
                .toList();
        return about(
                late.stream().map(PendingRestore::subject).toList(),
                Problem.Type.STARTS_LATE,
                Words.count(late.size(), "start") + (late.size() == 1 ? " is" : " are") + " more than "
                        + Times.say(LATE) + " late",
                late.stream()
                        .map(restore -> restore.subject().name()
                                + obstacle(restore).map(why -> ": " + why).orElse("")),
                "Start what people need in the cloud's own console, and run 'fallow doctor' to find the cause. A running daemon keeps trying.");
    }

    /** A restore that a second schedule, or an edit to its own, has put off is not late. */
    private boolean isLate(PendingRestore restore) {
        Instant then = now.minus(LATE);
        return restore.owed().stream()
                .filter(owed -> !owed.dueAt().isAfter(then))
                // A booking's start has no promised time. It may be waiting for the earlier steps of its environment.
                .filter(owed -> owed.booking() != Booking.Type.START
                        || restore.failures() > 0
                        || tables.intents().openOn(restore.subject().key()).isEmpty())
                .anyMatch(owed -> tables.resources()
                        .get(restore.subject().key())
                        .map(tracked -> SituationLoader.stored(tables, config.policies(), tracked, now)
                                .owing(new PendingRestore(restore.subject(), List.of(owed), null)))
                        .filter(situation -> Stream.of(then, now)
                                .map(time -> RestoreDecision.judge(config.rulebook(), situation, time))
                                .allMatch(decision -> decision.wakeAt() == null
                                        && !decision.remaining().isEmpty()))
                        .isPresent());
    }

    /** A database can take many minutes to start, and the later steps of its environment wait for it by design. */
    private boolean isOnItsWay(PendingRestore restore) {
        return tables.intents()
                .openOn(restore.subject().key())
                .filter(intent -> restore.failures() == 0 && intent.stalledAt() == null)
                .filter(intent ->
                        Sequence.turns(tables, config, intent, now).findAny().isPresent()
                                || Optional.ofNullable(intent.work())
                                        .map(Intent.Work::call)
                                        .filter(call -> call.accepted()
                                                && call.at().plus(LONGEST_START).isAfter(wallTime))
                                        .isPresent())
                .isPresent();
    }

    private Optional<String> obstacle(PendingRestore restore) {
        return Optional.ofNullable(restore.problem())
                .or(() -> tables.intents().openOn(restore.subject().key()).map(Intent::note))
                .filter(note -> !note.isEmpty());
    }

    private Stream<Sighting> notices() {
        List<Notice> stuck = tables.notices().tried(NOTICES_SEARCHED).stream()
                .filter(notice -> notice.problem() != null)
                .toList();
        return Stream.of(stuck)
                .filter(any -> !stuck.isEmpty())
                .map(any -> new Sighting(
                        new Problem(
                                Problem.Type.NOTICES_STUCK,
                                "",
                                (stuck.size() == NOTICES_SEARCHED ? "At least " : "")
                                        + Words.count(stuck.size(), "notice") + " could not be delivered",
                                first(stuck.stream().map(notice -> requireNonNull(notice.problem()))),
                                "Check the channel's token or URL with 'fallow doctor', and that the channel still exists. An action with a grace period waits until its notice is delivered. Other notices are dropped after a day."),
                        stuck.stream()
                                .filter(notice -> notice.reader() == Notice.Reader.POLICY
                                        || notice.ownerHints().isEmpty())
                                .flatMap(notice -> Stream.ofNullable(notice.channel()))
                                .map(Address::toString)
                                .collect(Collectors.toSet()),
                        true));
    }

    private Stream<Sighting> agents() {
        List<ResourceRef> quiet = new TreeMap<>(tables.agentReports())
                .entrySet().stream()
                        .filter(report -> report.getValue().plus(AGENT_QUIET).isBefore(now))
                        .flatMap(report -> tables.resources().get(report.getKey()).stream())
                        .filter(tracked -> tracked.goneAt() == null
                                && tracked.track().power() == PowerState.RUNNING
                                && Times.later(Instant.EPOCH, tracked.track().startedAt())
                                        .plus(AGENT_QUIET)
                                        .isBefore(now))
                        .map(tracked -> ResourceRef.of(tracked.resource()))
                        .toList();
        return about(
                quiet,
                Problem.Type.AGENTS_QUIET,
                "The agent on " + Words.count(quiet.size(), "running machine") + " has not reported for over "
                        + Times.say(AGENT_QUIET),
                quiet.stream().map(ResourceRef::name),
                "Read 'journalctl -u fallow-agent' there, and check that the machine reaches the daemon. If you removed the agent, run 'fallow agent revoke NAME'. Until then the machine is never judged idle.");
    }

    private Stream<Sighting> bills() {
        return tables.billReads().all().stream()
                .filter(read -> read.problem() != null
                        && config.accountSettings().accounts().containsKey(read.account()))
                .collect(Collectors.groupingBy(BillRead::account, TreeMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(
                        account -> Sighting.of(
                                new Problem(
                                        Problem.Type.BILL_UNREADABLE,
                                        account.getKey(),
                                        "The bill of account " + account.getKey() + " does not load",
                                        first(account.getValue().stream()
                                                .map(read -> read.scope() + ": " + read.problem())),
                                        "Run 'fallow doctor', and let the credential read costs. Until then spend and budgets are out of date. Fallow tries again every 2 hours.")));
    }

    private Stream<Sighting> protections() {
        List<String> unmatched = tables.unmatchedProtections().all();
        return Stream.of(unmatched)
                .filter(any -> !unmatched.isEmpty())
                .map(any -> Sighting.of(new Problem(
                        Problem.Type.PROTECTIONS_UNMATCHED,
                        "",
                        Words.count(unmatched.size(), "protection") + " in the policies "
                                + (unmatched.size() == 1 ? "matches" : "match") + " nothing",
                        first(unmatched.stream()),
                        "Correct the spelling, or remove the protection.")));
    }

    private Stream<Sighting> faults(boolean immediate) {
        return ServiceFault.table(tables).all().stream()
                .filter(fault -> fault.source() != ServiceFault.Source.STAGES
                        || tables.liveNodes(wallTime).contains(fault.name()))
                .map(HealthChecks::problem)
                .filter(problem -> patience(problem.type()).isZero() == immediate)
                .map(Sighting::of);
    }

    private static Problem problem(ServiceFault fault) {
        List<String> reason = List.of(fault.reason());
        return switch (fault.source()) {
            case POLICIES ->
                new Problem(
                        Problem.Type.POLICIES_REJECTED,
                        "",
                        "An edit to the policies was refused, and the last good set stays in force",
                        reason,
                        "Correct the file. 'fallow policy check' shows whether it is valid.");
            case WEBHOOK ->
                new Problem(
                        Problem.Type.WEBHOOK_FAILING,
                        fault.name(),
                        "Webhook " + fault.name() + " is failing",
                        reason,
                        "Check that its endpoint runs, and has the same secret. Events that were not skipped are kept, and are sent when it works again.");
            case PROMETHEUS ->
                new Problem(
                        Problem.Type.PROMETHEUS_UNREADABLE,
                        "",
                        "Prometheus cannot be read",
                        reason,
                        "Check the configuration's prometheus section with 'fallow doctor'. Until then the machines that it measures are not judged idle.");
            case STAGES ->
                new Problem(
                        Problem.Type.STAGES_FAILING,
                        fault.name(),
                        "Part of daemon " + fault.name() + " keeps failing",
                        reason,
                        "Read that daemon's log, and run 'fallow doctor' to check Kafka and the database.");
        };
    }

    private static Stream<Sighting> about(
            List<ResourceRef> resources, Problem.Type type, String summary, Stream<String> details, String fix) {
        return resources.isEmpty()
                ? Stream.empty()
                : Stream.of(new Sighting(
                        new Problem(type, "", summary, first(details), fix),
                        resources.stream().map(ResourceRef::key).collect(Collectors.toSet()),
                        true));
    }

    private static List<String> first(Stream<String> details) {
        return details.distinct().limit(DETAILS).toList();
    }
}
