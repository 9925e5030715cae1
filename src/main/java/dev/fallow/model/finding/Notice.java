package dev.fallow.model.finding;

import dev.fallow.model.StoredAs;
import dev.fallow.model.Words;
import dev.fallow.model.resource.OwnerHint;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A card that is queued for one recipient. It stays in the store until it is delivered.
 *
 * @param ownerHints the people to try, in order
 * @param channel the fallback address when none of them can be reached; null for no fallback
 * @param problem why the latest try failed
 */
public record Notice(
        String id,
        NoticeCard card,
        Reader reader,
        @StoredAs("leads") List<OwnerHint> ownerHints,
        @Nullable Address channel,
        Instant createdAt,
        int tries,
        @Nullable String problem,
        @Nullable Cause cause) {
    /** Why a message or a lookup did not get through. */
    public enum Cause {
        /** The service refused it for now. */
        TRANSIENT,
        /** The service could not be reached, or its answer could not be read. */
        NO_ANSWER,
        /** Nothing was sent, because Fallow is keeping within the service's rate limits. */
        PACED,
        /** That reader, channel or message cannot be reached, until someone changes something. */
        UNREACHABLE,
        /** Something in the message was refused. */
        CONTENT;

        public boolean passesByItself() {
            return this == TRANSIENT || this == NO_ANSWER || this == PACED;
        }
    }

    public Notice(
            String id,
            NoticeCard card,
            Reader reader,
            List<OwnerHint> ownerHints,
            @Nullable Address channel,
            Instant createdAt) {
        this(id, card, reader, ownerHints, channel, createdAt, 0, null, null);
    }

    public enum Reader {
        OWNER,
        /** The channel that the policy itself names. */
        POLICY,
        /** Someone else who should know. Delivery to them does not start the grace period. */
        COPY;

        @Override
        public String toString() {
            return Words.of(this);
        }
    }

    /** With its tries counted from this number, which puts off the time at which it is given up. */
    public Notice withTries(int count) {
        return new Notice(id, card, reader, ownerHints, channel, createdAt, count, problem, cause);
    }

    public Notice failed(Cause kind, String why) {
        return new Notice(id, card, reader, ownerHints, channel, createdAt, tries + 1, why, kind);
    }
}
