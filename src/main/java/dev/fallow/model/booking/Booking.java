package dev.fallow.model.booking;

import dev.fallow.model.Span;
import dev.fallow.model.Times;
import dev.fallow.model.Words;
import dev.fallow.model.resource.ResourceRef;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A request to have one resource up, or stopped. A request for several resources makes one of these for each, all with the same id.
 *
 * @param target what was asked for: a resource's name, a pattern or an environment
 * @param span for a stop, from when it is wanted until Fallow gives up on it
 * @param warned whether its holder has been told that it ends soon
 * @param askedAt when it last began or was asked for again; null before that
 */
public record Booking(
        String id,
        Type type,
        String target,
        @Nullable String environment,
        ResourceRef subject,
        Span span,
        String by,
        String reason,
        State state,
        boolean warned,
        @Nullable Instant askedAt) {
    /** How long a start is booked for when nobody says. */
    public static final Duration USUAL_LENGTH = Duration.ofHours(2);

    public enum Type {
        /** A person wants it up. */
        START,
        /** Requests to its environment keep it up. */
        TRAFFIC,
        /** A person wants it stopped. */
        STOP;

        @Override
        public String toString() {
            return Words.of(this);
        }
    }

    public enum State {
        UPCOMING,
        /** Its time has come, and the start or the stop has still to be arranged. */
        PENDING,
        /** The start is arranged. It is made only once, so whoever stops the resource afterwards is not overruled. */
        SETTLED,
        ENDED;

        @Override
        public String toString() {
            return Words.of(this);
        }
    }

    public boolean isLive() {
        return state != State.ENDED;
    }

    public boolean keepsUp(Instant now) {
        return type != Type.STOP && isLive() && span.contains(now);
    }

    public boolean asksForStop(Instant now) {
        return type == Type.STOP && state == State.PENDING && span.contains(now);
    }

    /** Only what is seen of the resource after this time shows whether it needs a start or a stop. */
    public Instant needsLookAfter() {
        return Times.later(span.from(), askedAt);
    }

    /** Whether it should be up, and Fallow has yet to find out whether it is. */
    public boolean awaitsStart(Instant now) {
        return keepsUp(now) && state != State.SETTLED;
    }

    public Booking begun(Instant now) {
        return new Booking(id, type, target, environment, subject, span, by, reason, State.PENDING, warned, now);
    }

    public Booking in(State next) {
        return new Booking(id, type, target, environment, subject, span, by, reason, next, warned, askedAt);
    }

    public Booking until(Instant end) {
        return new Booking(
                id, type, target, environment, subject, new Span(span.from(), end), by, reason, state, false, askedAt);
    }

    public Booking withWarning() {
        return new Booking(id, type, target, environment, subject, span, by, reason, state, true, askedAt);
    }

    /** One that had not begun is left with an empty span. */
    public Booking ended(Instant now) {
        return until(Times.later(span.from(), Times.earlier(span.until(), now))).in(State.ENDED);
    }
}
