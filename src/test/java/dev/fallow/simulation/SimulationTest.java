package dev.fallow.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.fallow.audit.AuditLog;
import dev.fallow.cli.Main;
import dev.fallow.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code -Dseeds=N} runs that many and tries every point for a crash, {@code -DfirstSeed=N} skips the earlier ones, and {@code -Dseed=N} repeats one. */
class SimulationTest {
    private static final int USUAL_SEEDS = 200;
    private static final int USUAL_STRIDE = 7;
    private static final int SHARDS = 2;

    static {
        Main.quietLogs();
    }

    /** In memory where the machine allows it, since each run commits some thousands of times. */
    private final Path folder = Files.createTempDirectory(
            Files.isWritable(Path.of("/dev/shm")) ? Path.of("/dev/shm") : Path.of(System.getProperty("java.io.tmpdir")),
            "fallow-simulation");

    private final Store empty = Store.sqlite(folder.resolve("empty.db"));
    private final Store store = Store.sqlite(folder.resolve("fallow.db"));

    SimulationTest() throws IOException {}

    @AfterEach
    void close() {
        empty.close();
        store.close();
        org.assertj.core.util.Files.delete(folder.toFile());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void everyPromiseHoldsWhateverGoesWrong(int shard) {
        Long only = Long.getLong("seed");
        Map<String, Integer> calls = new TreeMap<>();
        List<String> failures = new ArrayList<>();
        for (long seed = only == null ? Long.getLong("firstSeed", 0) + shard : only;
                seed < (only == null ? Long.getLong("seeds", USUAL_SEEDS) : only + 1) && failures.size() < 10;
                seed += SHARDS) {
            if (seed >= 1_000 && seed % 1_000 == shard) {
                System.out.println("Shard " + shard + " has reached seed " + seed + ", with " + failures.size()
                        + " failures " + failures);
            }
            try {
                fresh(seed, Simulation.Sabotage.NONE)
                        .runTwoWeeks()
                        .forEach((call, count) -> calls.merge(call, count, Integer::sum));
            } catch (AssertionError | RuntimeException e) {
                failures.add("-Dseed=" + seed + ": " + e);
                if (only != null) {
                    AuditLog.rows(store)
                            .forEach(row -> System.out.println(
                                    row.at() + " " + row.event() + " " + row.resource() + ": " + row.reason()));
                }
            }
        }
        System.out.println("The simulated cloud saw " + calls);
        assertThat(failures).isEmpty();
        assertThat(calls)
                .as("the sorts of call that were put to the test")
                .hasSizeGreaterThanOrEqualTo(only == null ? 8 : 0);
    }

    /** Each has a rare coincidence: unreadable tags in an environment, a clock that is ahead at a bad moment, or a start or a request that comes between two tries of a stop. */
    @ParameterizedTest
    @ValueSource(longs = {770, 804, 2957, 2959, 4661, 7606, 8807, 9827})
    void rareSeedsHold(long seed) {
        assertThat(fresh(seed, Simulation.Sabotage.NONE).runTwoWeeks()).isNotEmpty();
    }

    @Test
    void aCrashAtAnyPointOfAnEveningAndAMorningLosesNothing() {

        long point = 1;
        while (fresh(1, Simulation.Sabotage.NONE).runWithACrashAt(point)) {
            point += Long.getLong("seeds") == null ? USUAL_STRIDE : 1;
        }
        assertThat(point).isGreaterThan(100);
    }

    @ParameterizedTest
    @CsvSource({"FRESH_CHECK, Promise [2345]", "GUARD, Promise 3", "LIMIT, Promise 8"})
    void takingOutASafeguardIsCaught(Simulation.Sabotage sabotage, String promise) {
        // An earlier seed may break another promise first, which would not show that this one is checked.
        assertThat(LongStream.range(0, USUAL_SEEDS)
                        .mapToObj(seed -> String.valueOf(
                                catchThrowable(() -> fresh(seed, sabotage).runTwoWeeks())))
                        .filter(Pattern.compile(promise + " is broken").asPredicate())
                        .findFirst())
                .isPresent();
    }

    private Simulation fresh(long seed, Simulation.Sabotage sabotage) {
        empty.copyTo(store);
        return new Simulation(store, seed, sabotage);
    }
}
