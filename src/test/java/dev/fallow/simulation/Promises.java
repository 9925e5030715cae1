package dev.fallow.simulation;

import com.google.common.collect.Range;
import dev.fallow.audit.AuditLog;
import dev.fallow.engine.Installation;
import dev.fallow.finance.bills.Bills;
import dev.fallow.finance.savings.Ledger;
import dev.fallow.finance.savings.LedgerLine;
import dev.fallow.model.Times;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.finding.Limits;
import dev.fallow.model.finding.ReasonCode;
import dev.fallow.model.money.Accrual;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Kinds;
import dev.fallow.model.resource.Setting;
import dev.fallow.model.resource.Step;
import dev.fallow.model.telemetry.TimeSeries;
import dev.fallow.store.Store;
import dev.fallow.store.table.AuditTable;
import dev.fallow.testing.TestKinds;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Checks each call that the cloud receives against the safety promises, using the true state and not what Fallow knew.
 */
final class Promises {
    static final Limits LIMITS = new Limits(2, 2, 1);
    static final Duration IDLE = Duration.ofHours(2);
    static final Duration GRACE = Duration.ofMinutes(30);
    /** In use, as far as a schedule is concerned. */
    private static final Duration LATELY = Duration.ofMinutes(20);

    private record Told(Instant at, String text) {}

    private record Begun(Instant at, Limits.Cap cap, boolean delete) {}

    final Map<String, Integer> calls = new TreeMap<>();
    boolean paused;

    /** By how much the clock was ahead at times when an outage then hid that. Savings can be too high by as much. */
    Duration unrepairedClockError = Duration.ZERO;

    private final Store store;
    private final Bookers bookers;
    private final List<Told> told = new ArrayList<>();
    private final Map<String, Begun> begun = new HashMap<>();

    Promises(Store store, Bookers bookers) {
        this.bookers = bookers;
        this.store = store;
    }

    void told(String text, Instant now) {
        told.add(new Told(now, text));
    }

    void sent(Piece piece, Step step, Instant now) {
        calls.merge(piece.policy + " " + step.name().replaceFirst(" .*", ""), 1, Integer::sum);
        Intent intent =
                store.read(tables -> tables.intents().openOn(piece.id())).orElse(null);
        keep(
                6,
                "it was recorded first",
                intent != null
                        && intent.work() != null
                        && intent.work().call() != null
                        && intent.work().step().equals(step));
        keep(1, "the policy acts", !piece.policy.equals("watch"));
        keep(3, "its environment's order holds", Bookers.isInOrder(piece, intent, store));
        if (intent.verdict().isRequested() || intent.verdict().summary().code() == ReasonCode.BOOKED) {
            calls.merge(intent.verdict().isRequested() ? "requested stop" : "booked start", 1, Integer::sum);
        }
        if (intent.action().restores()) {
            keep(
                    9,
                    "only what Fallow changed is put back",
                    step.name().equals("start")
                            ? piece.stoppedByFallow || piece.isRunning(now) || bookers.mayStart(piece, now)
                            : piece.floor == 0);
            keep(
                    7,
                    "the owner's value comes back",
                    step.name().equals("start") || World.floorIn(step) == piece.ownersFloor);
            return;
        }
        keep(3, "the guard holds it", !piece.kept && !piece.locked && !piece.snoozedUntil.isAfter(now));
        keep(2, "its tags can be read", !piece.tagsUnreadable);
        keep(8, "a pause binds", !paused);
        limits(intent, now);
        keep(9, "a booking holds it", !bookers.protects(piece, now));
        if (intent.verdict().isRequested()) {
            keep(
                    4,
                    "someone asked for the stop",
                    bookers.askedToStop(piece, intent.work().startedAt()));
        }
        // A call that is sent again needs a reason that holds now, which may be another than the one that began it.
        boolean isRepeat = intent.work().startedAt().isBefore(now);
        if ((intent.verdict().isRequested() || isRepeat) && bookers.askedToStop(piece, now)) {
            return;
        }
        switch (piece.policy) {
            case "idle" -> idleStop(piece, now);
            case "learned" -> {
                idleStop(piece, now);
                Instant startAt = intent.verdict().plan().restoreAt();
                keep(
                        7,
                        "a start is planned ahead of its job",
                        startAt != null
                                && startAt.isBefore(Piece.nextJob(intent.work().startedAt())));
            }
            case "orphans" -> {
                keep(
                        5,
                        "nothing uses it",
                        !piece.attached && !piece.changedAt.plus(IDLE).isAfter(now));
                keep(4, "people heard since its last use", heard(piece, piece.changedAt, now));
                keep(
                        7,
                        "a snapshot is newer than its last use",
                        piece.kind != TestKinds.AZURE_DISK
                                || step.name().equals("snapshot")
                                || (piece.snapshotAt != null && piece.snapshotAt.isAfter(piece.changedAt)));
            }
            default -> keep(5, "the schedule is closed", !isOfficeOpen(now));
        }
        if (piece.policy.equals("nights")) {
            keep(
                    4,
                    "a schedule waits for work",
                    !lastWork(piece, now).plus(LATELY).isAfter(now));
            keep(4, "people heard", heard(piece, piece.changedAt, now));
        }
    }

    private void idleStop(Piece piece, Instant now) {
        Instant lastUse = Times.later(lastWork(piece, now), piece.changedAt);
        keep(5, "it has been idle throughout", !lastUse.plus(IDLE).isAfter(now));
        keep(
                2,
                "its metrics have no long gap",
                piece
                        .noMetrics
                        .subRangeSet(Range.closed(now.minus(IDLE), now.minus(Duration.ofMinutes(15))))
                        .asRanges()
                        .stream()
                        .noneMatch(gap -> Duration.between(gap.lowerEndpoint(), gap.upperEndpoint())
                                        .toMinutes()
                                > 40));
        keep(4, "people heard since its last use", heard(piece, lastUse, now));
    }

    private void limits(Intent intent, Instant now) {
        begun.putIfAbsent(
                intent.id(), new Begun(intent.work().startedAt(), intent.cap(), intent.action() == Action.DELETE));
        keep(
                8,
                "the hour's limit binds",
                begun.values().stream()
                                .filter(one -> one.cap() == intent.cap()
                                        && one.at().plus(Duration.ofHours(1)).isAfter(now))
                                .count()
                        <= LIMITS.actionsPerHour());
        keep(
                8,
                "the day's limit binds",
                begun.values().stream()
                                .filter(one -> one.delete()
                                        && one.at().plus(Duration.ofDays(1)).isAfter(now))
                                .count()
                        <= LIMITS.deletesPerDay());
    }

    /** Checks the final state, after a period with no faults that ends in office hours. */
    void atTheEnd(World world, Installation installation) {
        Instant now = installation.now();
        keep(10, "the chain verifies", installation.verifyAudit().fault() == null);
        List<AuditTable.Row> log = AuditLog.rows(store).toList();
        keep(
                10,
                "each action is in the log",
                begun.keySet().stream()
                        .allMatch(id -> log.stream()
                                .anyMatch(row -> row.event().equals("action.started")
                                        && row.detail().contains(id))));
        keep(
                6,
                "no action hangs",
                store.read(tables -> tables.intents().open()).stream().allMatch(intent -> intent.work() == null));
        keep(
                7,
                "nothing is still owed",
                store.read(tables -> tables.restores().all()).stream()
                        .allMatch(restore -> restore.of(Setting.POWER)
                                .filter(start -> start.policy().equals("learned")
                                        && start.dueAt()
                                                .plus(Duration.ofMinutes(20))
                                                .isAfter(now))
                                .isPresent()));
        List<LedgerLine> ledger = Ledger.of(
                        store, YearMonth.from(Bills.dayOf(Simulation.START)), YearMonth.from(Bills.dayOf(now)), now)
                .lines();
        for (Piece piece : world.pieces) {
            keep(
                    7,
                    piece.name + " is back",
                    piece.floor == piece.ownersFloor
                            && !(piece.policy.equals("nights") && piece.stoppedByFallow && !piece.stoppedUnheard));
            keep(
                    6,
                    "a confirmed delete is real",
                    !piece.exists
                            || log.stream()
                                    .noneMatch(row -> piece.policy.equals("orphans")
                                            && row.event().equals("action.succeeded")
                                            && piece.id().equals(row.resource())));
            double claimed = ledger.stream()
                    .filter(line -> line.type() == Accrual.Type.REALISED
                            && line.resource().equals(piece.id()))
                    .mapToDouble(LedgerLine::hours)
                    .sum();
            Set<Range<Instant>> stops = piece.off.subRangeSet(Range.atMost(now)).asRanges();
            // A start is noticed at the next poll, or the one after if the index lags.
            double most = stops.stream()
                    .mapToDouble(stop -> Duration.between(stop.lowerEndpoint(), stop.upperEndpoint())
                                            .toMinutes()
                                    / 60.0
                            + 3)
                    .sum();
            keep(
                    11,
                    piece.name + " is not credited for hours that it ran: " + claimed + " of " + most,
                    piece.kind == Kinds.typicalMachine()
                            ? claimed <= most + unrepairedClockError.toMinutes() / 60.0
                            : piece.kind == TestKinds.AZURE_ML_CLUSTER || claimed == 0 || !piece.exists);
        }
    }

    static boolean isOfficeOpen(Instant now) {
        OffsetDateTime time = now.atOffset(ZoneOffset.UTC);
        return time.getDayOfWeek().getValue() <= 5 && time.getHour() >= 7 && time.getHour() < 19;
    }

    private boolean heard(Piece piece, Instant since, Instant now) {
        return told.stream()
                .anyMatch(one -> one.text().contains(piece.name + " will be")
                        && !one.at().isBefore(since)
                        && !one.at().plus(GRACE).isAfter(now));
    }

    /** The latest work that the cloud's metrics show. Work needs two busy samples in a row. */
    private static Instant lastWork(Piece piece, Instant now) {
        for (long slot = TimeSeries.slotOf(now.minusNanos(1)); slot > TimeSeries.slotOf(piece.createdAt); slot--) {
            if (piece.cpu(TimeSeries.startOf(slot)) > 1 && piece.cpu(TimeSeries.startOf(slot - 1)) > 1) {
                return TimeSeries.startOf(slot);
            }
        }
        return piece.createdAt;
    }

    private static void keep(int promise, String what, boolean holds) {
        if (!holds) {
            throw new AssertionError("Promise " + promise + " is broken. It should be that " + what);
        }
    }
}
