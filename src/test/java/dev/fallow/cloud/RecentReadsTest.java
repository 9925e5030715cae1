package dev.fallow.cloud;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class RecentReadsTest {
    private Instant now = Instant.EPOCH;
    private final RecentReads<String, Object> reads = new RecentReads<>(Duration.ofHours(1), () -> now);

    @Test
    void aReadIsRepeatedOnlyOnceItIsOld() {
        Object first = reads.get("key", Object::new);
        now = now.plus(Duration.ofMinutes(59));
        assertThat(reads.get("key", Object::new)).isSameAs(first);
        now = now.plus(Duration.ofMinutes(2));
        assertThat(reads.get("key", Object::new)).isNotSameAs(first);
    }

    @Test
    void aReadThatNobodyAsksForAgainLeavesMemory() {
        WeakReference<Object> deleted = new WeakReference<>(reads.get("deleted", Object::new));
        now = now.plus(Duration.ofHours(2));
        reads.get("another", Object::new);
        await().atMost(Duration.ofSeconds(20)).until(() -> {
            System.gc();
            return deleted.refersTo(null);
        });
    }
}
