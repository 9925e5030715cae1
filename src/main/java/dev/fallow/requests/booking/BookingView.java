package dev.fallow.requests.booking;

import dev.fallow.engine.ActiveConfiguration;
import dev.fallow.engine.Installation;
import dev.fallow.engine.wake.BookingStore;
import dev.fallow.engine.wake.Bookings;
import dev.fallow.engine.wake.MemberNames;
import dev.fallow.engine.wake.Sleeper;
import dev.fallow.model.Words;
import dev.fallow.model.booking.Booking;
import dev.fallow.requests.Actor;
import dev.fallow.requests.NextStep;
import dev.fallow.requests.Permissions;
import dev.fallow.store.Tables;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One request as people and scripts see it.
 *
 * @param until null for a stop
 * @param progress what it is doing or waiting for, in a sentence; empty if there is nothing to add
 * @param resources their ids
 */
public record BookingView(
        String id,
        Booking.Type type,
        String target,
        @Nullable String environment,
        String by,
        String reason,
        Instant from,
        @Nullable Instant until,
        Status status,
        String progress,
        List<String> resources) {
    public enum Status {
        UPCOMING,
        STARTING,
        /** Everything is up, and an environment's application has answered. */
        READY,
        /** The application did not answer in time, or someone stopped a resource after it was started. */
        NOT_READY,
        STOPPING,
        STOPPED,
        ENDED;

        @Override
        public String toString() {
            return Words.of(this);
        }
    }

    private record Progress(Status status, String sentence) {}

    /** The live ones that they hold or whose resources they may see, soonest first. */
    public static List<BookingView> all(Installation installation, Actor actor) {
        return installation
                .store()
                .read(tables -> grouped(tables, installation, actor, new BookingStore(tables).live()));
    }

    /** The live ones of one resource. */
    public static List<BookingView> of(Installation installation, Actor actor, String resource) {
        return all(installation, actor).stream()
                .filter(view -> view.resources.stream().anyMatch(resource::equalsIgnoreCase))
                .toList();
    }

    /** One that ended lately is found too. */
    public static Optional<BookingView> withId(Installation installation, Actor actor, String id) {
        return installation
                .store()
                .read(tables -> grouped(tables, installation, actor, new BookingStore(tables).withId(id)))
                .stream()
                .findFirst();
    }

    private static List<BookingView> grouped(
            Tables tables, Installation installation, Actor actor, List<Booking> bookings) {
        Permissions permissions = new Permissions(actor, installation.config());
        return bookings.stream()
                .filter(part -> actor.seesAll()
                        || part.by().equals(actor.name())
                        || tables.resources()
                                .get(part.subject().key())
                                .filter(tracked -> permissions.mayProtect(tracked.resource()))
                                .isPresent())
                .collect(Collectors.groupingBy(Booking::id))
                .values()
                .stream()
                .map(parts -> of(tables, installation.config(), parts, permissions.memberNames(), installation.now()))
                .sorted(Comparator.comparing(BookingView::from).thenComparing(BookingView::id))
                .toList();
    }

    private static BookingView of(
            Tables tables, ActiveConfiguration config, List<Booking> all, MemberNames names, Instant now) {
        List<Booking> live = all.stream().filter(Booking::isLive).toList();
        List<Booking> parts = live.isEmpty() || all.get(0).type() == Booking.Type.STOP ? all : live;
        Booking first = parts.get(0);
        List<Sleeper> members = parts.stream()
                .flatMap(part -> Sleeper.of(tables, config, part.subject().key(), now).stream())
                .toList();
        Progress progress;
        if (!live.isEmpty() && first.span().from().isAfter(now)) {
            progress = new Progress(Status.UPCOMING, "");
        } else if (first.type() == Booking.Type.STOP) {
            progress = ofStop(tables, config, live, members, first.needsLookAfter());
        } else {
            progress = live.isEmpty()
                    ? new Progress(Status.ENDED, "The booking has ended")
                    : ofStart(tables, config, live, members, names, now);
        }
        return new BookingView(
                first.id(),
                first.type(),
                first.target(),
                first.environment(),
                first.by(),
                first.reason(),
                first.span().from(),
                first.type() == Booking.Type.STOP ? null : first.span().until(),
                progress.status,
                progress.sentence,
                parts.stream().map(part -> part.subject().id()).toList());
    }

    private static Progress ofStop(
            Tables tables, ActiveConfiguration config, List<Booking> live, List<Sleeper> members, Instant askedAt) {
        if (!live.isEmpty()) {
            List<Sleeper> going = members.stream().filter(Sleeper::isChanging).toList();
            return new Progress(
                    Status.STOPPING,
                    !going.isEmpty()
                            ? "Stopping " + names(going)
                            : live.stream()
                                    .flatMap(part -> Bookings.findingOf(tables, part).stream())
                                    .findFirst()
                                    .map(finding ->
                                            finding.subject().name() + ": " + NextStep.of(tables, config, finding))
                                    .orElseGet(() -> "Checking the state of "
                                            + Words.some(live.stream()
                                                    .map(part -> part.subject().name())
                                                    .toList())));
        }
        List<Sleeper> running = members.stream().filter(Sleeper::mayBeRunning).toList();
        if (!running.isEmpty()) {
            return new Progress(Status.ENDED, "Still running: " + names(running));
        }
        List<Sleeper> unseen = members.stream()
                .filter(member -> member.seenAt().isBefore(askedAt))
                .toList();
        return unseen.isEmpty()
                ? new Progress(Status.STOPPED, "")
                : new Progress(Status.ENDED, "The request ended before Fallow had checked " + names(unseen));
    }

    private static Progress ofStart(
            Tables tables,
            ActiveConfiguration config,
            List<Booking> live,
            List<Sleeper> members,
            MemberNames names,
            Instant now) {
        Booking first = live.get(0);
        List<Sleeper> down = members.stream().filter(member -> !member.isUp()).toList();
        if (!down.isEmpty() && down.stream().noneMatch(Sleeper::isStartWanted)) {
            return new Progress(Status.NOT_READY, "Stopped since the booking began: " + names(down));
        }
        Optional<EnvironmentView> environment = Optional.ofNullable(first.environment())
                .map(config.policies().environments()::get)
                .map(named -> EnvironmentView.of(tables, config, named, names, now));
        if (!down.isEmpty()) {
            return new Progress(
                    Status.STARTING,
                    environment
                            .map(EnvironmentView::progress)
                            .orElseGet(() -> down.stream()
                                    .flatMap(member -> member
                                            .startProblem()
                                            .map(why -> member.resource().name()
                                                    + " could not be started, and will be tried again: " + why)
                                            .stream())
                                    .findFirst()
                                    .orElse("Starting " + names(down))));
        }
        Set<String> unchecked = live.stream()
                .filter(part -> part.awaitsStart(now))
                .map(part -> part.subject().key())
                .collect(Collectors.toSet());
        if (!unchecked.isEmpty()) {
            return new Progress(
                    Status.STARTING,
                    "Checking the state of "
                            + names(members.stream()
                                    .filter(member ->
                                            unchecked.contains(member.resource().key()))
                                    .toList()));
        }
        return environment
                .map(view -> switch (view.status()) {
                    case READY -> new Progress(Status.READY, "");
                    case STARTING, HELD, WARMING_UP -> new Progress(Status.STARTING, view.progress());
                    case NOT_ANSWERING, ASLEEP, STOPPING, PARTLY_UP -> new Progress(Status.NOT_READY, view.progress());
                })
                .orElse(new Progress(Status.READY, ""));
    }

    private static String names(List<Sleeper> members) {
        return Words.some(
                members.stream().map(member -> member.resource().name()).toList());
    }
}
