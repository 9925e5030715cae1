package dev.fallow.pipeline.wake;

import dev.fallow.audit.AuditEntry;
import dev.fallow.audit.AuditEvent;
import dev.fallow.engine.NoticeQueue;
import dev.fallow.engine.Transaction;
import dev.fallow.engine.wake.Bookings;
import dev.fallow.engine.wake.EnvironmentMembers;
import dev.fallow.engine.wake.Sequence;
import dev.fallow.engine.wake.Sleeper;
import dev.fallow.model.Span;
import dev.fallow.model.Times;
import dev.fallow.model.Words;
import dev.fallow.model.booking.Booking;
import dev.fallow.model.finding.Reason;
import dev.fallow.model.resource.ResourceRef;
import dev.fallow.policy.Environment;
import dev.fallow.policy.Policy;
import dev.fallow.rules.condition.ScheduleWindow;
import dev.fallow.store.table.KeyValueTable;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;

/** Turns requests to an environment into one booking, within its daily limit. */
record TrafficBookings(Transaction tx, Environment environment) {
    private static final Duration DAY = Duration.ofDays(1);
    private static final String HOLDER = "a visitor's request";

    enum Outcome {
        ACCEPTED,
        COOLING_OFF,
        LIMIT_REACHED,
        UNMANAGED
    }

    /**
     * @param since when the 24 hours began
     * @param told whether the owner has heard that the limit is reached
     */
    record Allowance(Instant since, Duration used, boolean told) {}

    /** @param until how long a later request would have the same outcome */
    record Taken(Instant at, Outcome outcome, Instant until) {}

    Taken take() {
        Outcome outcome = book();
        return new Taken(
                tx.now(),
                outcome,
                outcome == Outcome.LIMIT_REACHED
                        ? allowance().since.plus(DAY)
                        : tx.now().plus(Duration.ofMinutes(1)));
    }

    private Outcome book() {
        Instant now = tx.now();
        Bookings bookings = new Bookings(tx);
        List<Sleeper> members = EnvironmentMembers.of(tx.tables(), tx.config(), environment, now)
                .managed();
        if (members.isEmpty()) {
            return Outcome.UNMANAGED;
        }
        List<Booking> known = members.stream()
                .flatMap(member -> bookings.store().of(member.resource().key()).stream())
                .toList();
        // An open browser tab must not start again what a person has just stopped.

        if (known.stream().anyMatch(booking -> isJustAsked(booking) || booking.asksForStop(now))) {
            return Outcome.COOLING_OFF;
        }
        Instant wanted = now.plus(members.stream()
                .flatMap(member -> member.policies().stream())
                .map(Policy::maxSnooze)
                .filter(Objects::nonNull)
                .reduce(environment.wake().sleepAfter(), BinaryOperator.minBy(Comparator.naturalOrder())));
        if (members.stream()
                .allMatch(
                        member -> (member.isUp() || member.isStartWanted()) && staysUpAnyway(member, known, wanted))) {
            return Outcome.ACCEPTED;
        }
        List<Booking> held = known.stream()
                .filter(booking -> booking.type() == Booking.Type.TRAFFIC
                        && booking.keepsUp(now)
                        && environment.name().equals(booking.environment()))
                .toList();
        Instant bookedUntil = held.stream()
                .map(booking -> booking.span().until())
                .max(Comparator.naturalOrder())
                .orElse(now);
        Instant until = spend(bookedUntil, wanted, members);
        if (!until.isAfter(now)) {
            return Outcome.LIMIT_REACHED;
        }
        held.stream()
                .filter(part -> part.span().until().isBefore(until))
                .forEach(part -> bookings.extend(part, until, HOLDER));
        String id = held.isEmpty() ? tx.ids().next() : held.get(0).id();
        Set<String> booked = held.stream().map(part -> part.subject().key()).collect(Collectors.toSet());
        Set<String> stoppedMeanwhile = members.stream()
                .filter(member -> member.isAsleep() && !member.isStartWanted())
                .map(member -> member.resource().key())
                .collect(Collectors.toSet());
        bookings.begin(held.stream()
                .filter(part -> stoppedMeanwhile.contains(part.subject().key()))
                .map(part -> part.until(until))
                .toList());
        bookings.add(members.stream()
                .filter(member -> !booked.contains(member.resource().key()))
                .map(member -> new Booking(
                        id,
                        Booking.Type.TRAFFIC,
                        environment.name(),
                        environment.name(),
                        ResourceRef.of(member.resource()),
                        new Span(now, until),
                        HOLDER,
                        "",
                        Booking.State.UPCOMING,
                        false,
                        null))
                .toList());
        return Outcome.ACCEPTED;
    }

    private boolean isJustAsked(Booking booking) {
        return booking.type() == Booking.Type.STOP
                && booking.state() != Booking.State.UPCOMING
                && !booking.span().from().isAfter(tx.now())
                && tx.now()
                        .isBefore(booking.span().from().plus(environment.wake().coolOff()));
    }

    /** Requests in opening hours, or within a person's booking, need no booking and use none of the limit. */
    private boolean staysUpAnyway(Sleeper member, List<Booking> known, Instant until) {
        Instant now = tx.now();
        Duration headStart = Sequence.headStart(tx.tables(), tx.config().policies(), member.resource());
        return known.stream()
                        .anyMatch(booking ->
                                booking.subject().key().equals(member.resource().key())
                                        && booking.type() == Booking.Type.START
                                        && booking.keepsUp(now)
                                        && !booking.span().until().isBefore(until))
                || member.policies().stream()
                        .allMatch(policy -> ScheduleWindow.of(policy, member.resource(), now)
                                .filter(window -> !window.span().from().isBefore(until)
                                        || (policy.restores()
                                                && window.isOn(now)
                                                && !now.isBefore(
                                                        window.span().until().minus(headStart))))
                                .isPresent());
    }

    /** @return until when the limit lets it be booked */
    private Instant spend(Instant bookedUntil, Instant wanted, List<Sleeper> members) {
        Allowance allowance = allowance();
        Duration limit = environment.wake().dailyLimit();
        Instant until = Times.later(bookedUntil, Times.earlier(wanted, bookedUntil.plus(limit.minus(allowance.used))));
        boolean reached = until.isBefore(wanted) && bookedUntil.isBefore(wanted);
        if (reached && !allowance.told) {
            String what = "Requests have kept environment " + environment.name() + " awake for its daily limit of "
                    + Times.spell(limit);
            tx.log(AuditEntry.of(AuditEvent.ENVIRONMENT_LIMITED, what).with("environment", environment.name()));
            new NoticeQueue(tx)
                    .tell(
                            null,
                            ResourceRef.of(members.get(members.size() - 1).resource()),
                            Reason.valueOf(what),
                            List.of(
                                    Reason.phrase(
                                            "Its policies apply again from ",
                                            until,
                                            ", and requests wake nothing until ",
                                            allowance.since.plus(DAY),
                                            "."),
                                    Reason.valueOf("To keep it up: fallow start " + environment.name() + " --for 2h")));
        }
        allowances()
                .put(
                        Words.lower(environment.name()),
                        new Allowance(
                                allowance.since,
                                allowance.used.plus(Duration.between(bookedUntil, until)),
                                allowance.told || reached));
        return until;
    }

    private Allowance allowance() {
        return allowances()
                .get(Words.lower(environment.name()))
                .filter(known -> Times.isWithin(DAY, known.since, tx.now()))
                .orElse(new Allowance(tx.now(), Duration.ZERO, false));
    }

    private KeyValueTable<Allowance> allowances() {
        return tx.tables().register("wake-allowances", Allowance.class);
    }
}
