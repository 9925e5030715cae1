package dev.fallow.pipeline.wake;

import dev.fallow.audit.AuditEntry;
import dev.fallow.engine.ClockRepair;
import dev.fallow.engine.Installation;
import dev.fallow.engine.Transaction;
import dev.fallow.engine.wake.BookingStore;
import dev.fallow.engine.wake.Bookings;
import dev.fallow.engine.wake.Sleeper;
import dev.fallow.model.Times;
import dev.fallow.model.Truth;
import dev.fallow.model.booking.Booking;
import dev.fallow.model.finding.Finding;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.finding.NoticeCard;
import dev.fallow.model.finding.Reason;
import dev.fallow.model.finding.Status;
import dev.fallow.model.resource.Caution;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.MetricHistory;
import dev.fallow.store.Tables;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Begins bookings when their time comes, warns their holders, and ends them. All that it needs is in the rows. */
public final class BookingTimer {
    private static final Duration WARNING = Duration.ofMinutes(15);

    private enum Chore {
        BEGIN,
        ARRANGE,
        WARN,
        EXPIRE,
        DROP,
        FINISH,
        REFUSE
    }

    private record Task(String booking, Chore chore) {}

    private final Installation installation;
    private Instant prunedAt = Instant.MIN;

    public BookingTimer(Installation installation) {
        this.installation = installation;
    }

    public void step() {
        Instant now = installation.now();
        Set<Task> tasks = installation
                .store()
                .read(tables -> new BookingStore(tables)
                        .live().stream()
                                .sorted(Comparator.comparing(
                                        booking -> booking.span().from()))
                                .flatMap(booking ->
                                        chore(tables, booking, now)
                                                .map(chore -> new Task(booking.id(), chore))
                                                .stream())
                                .collect(Collectors.toCollection(LinkedHashSet::new)));
        tasks.forEach(task -> installation.update(tx -> {
            List<Booking> parts = new BookingStore(tx.tables())
                    .live().stream()
                            .filter(part -> part.id().equals(task.booking())
                                    && chore(tx.tables(), part, tx.now()).equals(Optional.of(task.chore())))
                            .toList();
            if (!parts.isEmpty()) {
                carryOut(tx, task.chore(), parts);
            }
        }));
        if (!Times.isWithin(Duration.ofDays(1), prunedAt, now)) {
            installation.store().update(tables -> new BookingStore(tables).prune(now.minus(MetricHistory.KEPT)));
            prunedAt = now;
        }
    }

    private Optional<Chore> chore(Tables tables, Booking booking, Instant now) {
        if (now.isBefore(booking.span().from())) {
            return Optional.empty();
        }
        if (!now.isBefore(booking.span().until())) {
            // A clock that is briefly ahead must not use up next Saturday's booking.
            return Optional.of(Chore.EXPIRE).filter(any -> !ClockRepair.isClockInDoubt(tables, now));
        }
        if (booking.state() == Booking.State.SETTLED) {
            return Optional.of(Chore.WARN).filter(any -> needsWarning(booking, now));
        }
        Sleeper sleeper = sleeper(tables, booking, now).orElse(null);
        if (sleeper == null || sleeper.whyUnmanaged().isPresent()) {
            return Optional.of(Chore.DROP).filter(any -> sleeper == null || hasKnownPolicies(sleeper.resource()));
        }
        if (booking.state() == Booking.State.UPCOMING) {
            return Optional.of(Chore.BEGIN);
        }
        if (booking.type() != Booking.Type.STOP) {
            return Bookings.canArrange(booking, sleeper)
                    ? Optional.of(Chore.ARRANGE)
                    : Optional.of(Chore.WARN).filter(any -> needsWarning(booking, now));
        }
        if (sleeper.isChanging()
                || sleeper.intent().isPresent()
                || !sleeper.resource().cautions(Caution.Type.CHANGING).isEmpty()) {
            return Optional.empty();
        }
        Optional<Finding> finding = Bookings.findingOf(tables, booking);
        return finding.isEmpty()
                ? Optional.of(Chore.FINISH).filter(any -> !Bookings.needsRead(tables, booking, sleeper))
                : Optional.of(Chore.REFUSE)
                        .filter(any -> finding.get().verdict().status() == Status.HELD);
    }

    /** Tags or management groups that cannot be read just now say nothing about its policies. */
    private boolean hasKnownPolicies(Resource resource) {
        return resource.protection().inheriting().effectiveTags().isPresent()
                && installation.config().policies().policies().stream()
                        .noneMatch(policy -> policy.acts()
                                && policy.mayCover(resource)
                                && policy.scope().doubt(resource).isPresent());
    }

    private static boolean needsWarning(Booking booking, Instant now) {
        Duration ahead =
                Collections.min(List.of(WARNING, booking.span().length().dividedBy(2)));
        return booking.type() == Booking.Type.START
                && !booking.warned()
                && !now.isBefore(booking.span().until().minus(ahead));
    }

    private Optional<Sleeper> sleeper(Tables tables, Booking booking, Instant now) {
        return Sleeper.of(tables, installation.config(), booking.subject().key(), now)
                .filter(sleeper -> booking.subject().isSameAs(sleeper.resource()) != Truth.FALSE);
    }

    private void carryOut(Transaction tx, Chore chore, List<Booking> parts) {
        Bookings bookings = new Bookings(tx);
        switch (chore) {
            case BEGIN -> bookings.begin(parts);
            case ARRANGE -> parts.forEach(bookings::arrangeStart);
            case WARN -> warn(tx, parts);
            case FINISH ->
                parts.forEach(part -> bookings.end(part, AuditEntry.FALLOW, "There was nothing left to stop"));
            case EXPIRE -> end(tx, parts, part -> shortfall(tx, part));
            case DROP ->
                end(
                        tx,
                        parts,
                        part -> sleeper(tx.tables(), part, tx.now())
                                .map(Sleeper::whyUnmanaged)
                                .orElse(Optional.of("it no longer exists, or another resource has taken its name")));
            case REFUSE ->
                end(
                        tx,
                        parts,
                        part -> Bookings.findingOf(tx.tables(), part)
                                .map(finding -> finding.verdict().reason()));
        }
    }

    private static void warn(Transaction tx, List<Booking> parts) {
        Bookings bookings = new Bookings(tx);
        Booking first = parts.get(0);
        parts.forEach(part -> bookings.store().put(part.withWarning()));
        bookings.tellHolder(
                first,
                NoticeCard.news(
                                tx.ids().next(),
                                first.subject(),
                                Reason.valueOf("The booking of " + first.target() + " ends in "
                                        + Times.say(Duration.between(
                                                tx.now(), first.span().until()))),
                                List.of(
                                        Reason.phrase(
                                                first.by() + " booked it until ",
                                                first.span().until(),
                                                ". After that its policies apply again, and may stop it."),
                                        Reason.valueOf(
                                                "To keep it up: fallow bookings extend " + first.id() + " --for 2h")))
                        .linkingTo("/mine")
                        .warningOf(new NoticeCard.BookingEnd(
                                first.id(), first.target(), first.span().until())));
    }

    /** Why a request whose time is over never had its effect, if it had none. */
    private Optional<String> shortfall(Transaction tx, Booking part) {
        if (part.state() == Booking.State.UPCOMING) {
            return Optional.of("Fallow was not running at that time");
        }
        Optional<Sleeper> sleeper = sleeper(tx.tables(), part, tx.now());
        if (part.type() != Booking.Type.STOP) {
            return sleeper.filter(Sleeper::isAsleep)
                    .flatMap(any -> tx
                            .tables()
                            .intents()
                            .startedOn(part.subject().key(), 1)
                            .stream()
                            .filter(start -> start.action().restores()
                                    && start.state() == Intent.State.FAILED
                                    && !start.createdAt().isBefore(part.span().from()))
                            .findFirst())
                    .map(Intent::note);
        }
        return sleeper.filter(one -> one.mayBeRunning() && !one.isChanging())
                .map(one -> "it could not go ahead within " + Times.say(Bookings.STOP_WAITS));
    }

    /** The holder hears of each resource that did not do as they asked. */
    private static void end(Transaction tx, List<Booking> parts, Function<Booking, Optional<String>> shortfall) {
        Bookings bookings = new Bookings(tx);
        List<String> lines = new ArrayList<>();
        for (Booking part : parts) {
            Optional<String> why = shortfall.apply(part);
            why.ifPresent(reason -> lines.add(part.subject().name() + ": " + reason.replaceFirst("\\.$", "") + "."));
            bookings.end(
                    part,
                    AuditEntry.FALLOW,
                    why.map(reason -> "It ended without effect: " + reason).orElse("Its time is over"));
        }
        Booking first = parts.get(0);
        if (!lines.isEmpty() && first.type() != Booking.Type.TRAFFIC) {
            bookings.tellHolder(
                    parts,
                    first.target() + " was not " + (first.type() == Booking.Type.STOP ? "stopped" : "started") + " as "
                            + first.by() + " asked",
                    lines.stream().map(Reason::valueOf).toList());
        }
    }
}
