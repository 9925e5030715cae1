package dev.fallow.cloud;

import dev.fallow.model.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Remembers slow reads that rarely change. A failure is remembered too, but briefly. */
public final class RecentReads<K, V> {
    private static final Duration FAILURE_KEPT = Duration.ofMinutes(10);

    private record Entry<V>(Read<V> read, Instant at) {}

    private final Map<K, Entry<V>> entries = new ConcurrentHashMap<>();
    private final Duration kept;
    private final InstantSource clock;

    public RecentReads(Duration kept, InstantSource clock) {
        this.kept = kept;
        this.clock = clock;
    }

    /** @throws CloudFailure when the latest read failed */
    public V get(K key, Supplier<V> read) {
        Entry<V> entry = entries.get(key);
        if (entry == null
                || !Times.isWithin(
                        entry.read() instanceof Read.Done<V> ? kept : FAILURE_KEPT, entry.at(), clock.instant())) {
            entry = new Entry<>(Read.of(read), clock.instant());
            entries.values().removeIf(old -> !Times.isWithin(kept.plus(FAILURE_KEPT), old.at(), clock.instant()));
            entries.put(key, entry);
        }
        return entry.read().orThrow();
    }
}
