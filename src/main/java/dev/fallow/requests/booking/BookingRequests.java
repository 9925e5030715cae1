package dev.fallow.requests.booking;

import dev.fallow.audit.AuditEntry;
import dev.fallow.audit.AuditEvent;
import dev.fallow.engine.Installation;
import dev.fallow.engine.Transaction;
import dev.fallow.engine.wake.BookingStore;
import dev.fallow.engine.wake.Bookings;
import dev.fallow.model.BadInput;
import dev.fallow.model.booking.Booking;
import dev.fallow.model.finding.Reason;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.TrackedResource;
import dev.fallow.requests.Actor;
import dev.fallow.requests.NotAllowed;
import dev.fallow.requests.Permissions;
import dev.fallow.store.Tables;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Starts, stops, extends and cancels for one person, from any entry point. Each request is one transaction, so it is all or nothing.
 *
 * @param actorFor who they are to each resource, since Slack knows a person by an address and a resource may name them otherwise
 */
public record BookingRequests(Installation installation, Actor actor, Function<Resource, Actor> actorFor) {
    /**
     * @param results a few sentences for each target
     * @param bookings the ids of those that were made or changed
     */
    public record Receipt(List<String> results, List<String> bookings) {
        static Receipt all(Stream<Receipt> receipts) {
            List<Receipt> all = receipts.toList();
            return new Receipt(
                    all.stream().flatMap(one -> one.results.stream()).toList(),
                    all.stream()
                            .flatMap(one -> one.bookings.stream())
                            .distinct()
                            .toList());
        }

        public String text() {
            return String.join("\n", results);
        }
    }

    public enum Verb {
        START,
        STOP,
        EXTEND,
        CANCEL
    }

    public BookingRequests(Installation installation, Actor actor) {
        this(installation, actor, any -> actor);
    }

    public Receipt ask(Verb verb, BookingForm form) {
        return switch (verb) {
            case START -> start(form);
            case STOP -> stop(form);
            case EXTEND -> extend(form);
            case CANCEL -> cancel(form);
        };
    }

    public Receipt start(BookingForm form) {
        return forTargets(form, (context, target) -> new StartRequest(context).book(target));
    }

    public Receipt stop(BookingForm form) {
        return forTargets(form, (context, target) -> new StopRequest(context).ask(target));
    }

    /** The period is added to the booking's end. */
    public Receipt extend(BookingForm form) {
        return forBookings(form, (context, parts) -> new StartRequest(context).extend(parts));
    }

    /** The policies then apply as usual. A cancelled stop does not go ahead. */
    public Receipt cancel(BookingForm form) {
        form.requireNoTime("A cancellation takes effect at once. To end a booking later, ask for a stop at that time.");
        return forBookings(form, (context, parts) -> {
            Booking first = parts.get(0);
            Bookings bookings = new Bookings(context.tx());
            parts.forEach(part -> bookings.end(part, actor.name(), "Cancelled"));
            if (first.type() != Booking.Type.TRAFFIC && !first.by().equals(actor.name())) {
                bookings.tellHolder(
                        parts,
                        "Your " + (first.type() == Booking.Type.STOP ? "stop" : "booking") + " of " + first.target()
                                + " was cancelled",
                        List.of(Reason.valueOf(actor.name() + " cancelled it.")));
            }
            return new Receipt(
                    List.of(
                            first.type() == Booking.Type.STOP
                                    ? "Cancelled the stop of " + first.target() + "."
                                    : "Cancelled the booking of " + first.target() + ". Its policies apply as usual."),
                    List.of(first.id()));
        });
    }

    /** A pattern reads every resource and an owner may need a directory, so both happen before the transaction. */
    private Receipt forTargets(BookingForm form, BiFunction<RequestContext, Target, Receipt> request) {
        Map<String, Actor> actors = new HashMap<>();
        Function<Resource, Actor> known =
                resource -> actors.computeIfAbsent(resource.key(), any -> actorFor.apply(resource));
        List<Target> targets = auditingRefusal(() -> installation
                .store()
                .read(tables -> form.targets().stream()
                        .map(typed -> Target.find(
                                tables,
                                installation.config(),
                                typed,
                                actor,
                                resource -> new Permissions(known.apply(resource), installation.config())
                                        .mayProtect(resource),
                                installation.now()))
                        .toList()));
        targets.forEach(
                target -> target.resources().forEach(resource -> actors.put(resource.key(), known.apply(resource))));
        return write(tx -> Receipt.all(targets.stream()
                .map(target -> request.apply(new RequestContext(tx, actor.name(), known, form), target))));
    }

    private Receipt forBookings(BookingForm form, BiFunction<RequestContext, List<Booking>, Receipt> request) {
        return write(tx -> Receipt.all(form.targets().stream().map(id -> {
            RequestContext context = new RequestContext(tx, actor.name(), actorFor, form);
            return request.apply(context, changeable(context, id));
        })));
    }

    private static List<Booking> changeable(RequestContext context, String id) {
        Tables tables = context.tx().tables();
        List<Booking> parts = new BookingStore(tables)
                .live().stream()
                        .filter(booking -> booking.id().equalsIgnoreCase(id))
                        .toList();
        if (parts.isEmpty()) {
            throw new BadInput("No booking has the id '" + id + "'. 'fallow bookings' lists them.");
        }
        parts.forEach(part -> tables.resources()
                .get(part.subject().key())
                .map(TrackedResource::resource)
                .ifPresent(resource -> context.permissions(resource).requireMayChangeBooking(resource, part.by())));
        return parts;
    }

    private Receipt write(Function<Transaction, Receipt> request) {
        return auditingRefusal(() -> installation.write(request));
    }

    private <T> T auditingRefusal(Supplier<T> request) {
        try {
            return request.get();
        } catch (NotAllowed e) {
            installation.update(tx -> tx.log(AuditEntry.of(AuditEvent.REQUEST_REFUSED, String.valueOf(e.getMessage()))
                    .by(actor.name())));
            throw e;
        }
    }

    /** For a button, whose check that it is still on offer shares the transaction. */
    public static String start(Transaction tx, Actor actor, Resource resource, ZoneId zone) {
        BookingForm form = new BookingForm(List.of(resource.id()), null, null, null, zone.getId(), null);
        return new StartRequest(new RequestContext(tx, actor.name(), any -> actor, form))
                .book(Target.of(resource))
                .text();
    }

    /** For the button on the warning that a booking ends. */
    public static String extend(
            Transaction tx, String name, Function<Resource, Actor> actorFor, String id, ZoneId zone) {
        RequestContext context = new RequestContext(
                tx, name, actorFor, new BookingForm(List.of(id), null, null, null, zone.getId(), null));
        return new StartRequest(context).extend(changeable(context, id)).text();
    }
}
