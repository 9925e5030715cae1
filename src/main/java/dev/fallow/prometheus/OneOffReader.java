package dev.fallow.prometheus;

import dev.fallow.model.CloudFailure;
import dev.fallow.model.ReadProblem;
import dev.fallow.model.Span;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.MetricHistory;
import dev.fallow.model.telemetry.Signal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads Prometheus for a command that stores nothing, such as {@code scan}. */
public final class OneOffReader {
    private final PrometheusApi api;
    private final Map<String, List<Machine>> byOwner;
    private final int machinesInAll;

    /** Once a query has failed, no more are sent, so that each batch does not wait for its own timeout. */
    private @Nullable String failure;

    /** @param all the resources of every account, because a name matches only while no other machine has it */
    public OneOffReader(PrometheusSettings settings, List<Resource> all) {
        api = new PrometheusApi(settings);
        List<Machine> machines = Machine.among(all::stream);
        byOwner = machines.stream().collect(Collectors.groupingBy(Machine::owner));
        machinesInAll = Machine.count(machines);
    }

    /**
     * The history of each of these machines that Prometheus reports, by {@link PrometheusHistory#keyOf}. After a failure
     * every machine's history says that it was not read, because nothing shows which of them Prometheus measures.
     */
    public Map<String, MetricHistory> histories(List<Resource> resources, Span span) {
        List<Machine> machines = machinesIn(resources);
        Map<String, MetricHistory> histories = new HashMap<>();
        read(machines, span, false, (machine, readings) -> {
            MetricHistory part = readings.of(machine);
            if (!part.series().isEmpty() || histories.containsKey(machine.historyKey())) {
                histories.merge(machine.historyKey(), part, MetricHistory::overlaid);
            }
        });
        failure()
                .ifPresent(why ->
                        machines.forEach(machine -> histories.put(machine.historyKey(), MetricHistory.notRead(why))));
        return histories;
    }

    /** The mounts of these machines, oldest samples first. */
    public List<Signal.Disks> disks(List<Resource> resources, Span span) {
        List<Signal.Disks> disks = new ArrayList<>();
        read(
                machinesIn(resources),
                span,
                true,
                (machine, readings) -> readings.disks(machine, span.until()).ifPresent(disks::add));
        return failure == null ? disks : List.of();
    }

    /** Present once a query has failed. */
    public Optional<ReadProblem> problem(String account) {
        return failure().map(why -> new ReadProblem(account, "metrics from Prometheus", why));
    }

    private Optional<String> failure() {
        return Optional.ofNullable(failure);
    }

    private List<Machine> machinesIn(List<Resource> resources) {
        return resources.stream()
                .flatMap(resource -> byOwner.getOrDefault(resource.key(), List.of()).stream())
                .distinct()
                .toList();
    }

    private void read(List<Machine> machines, Span whole, boolean withMounts, BiConsumer<Machine, Readings> take) {
        if (machines.isEmpty() || failure != null) {
            return;
        }
        try {
            for (Span span : Readings.parts(whole, machinesInAll)) {
                Readings readings = new Readings(api, span, withMounts);
                machines.forEach(machine -> take.accept(machine, readings));
            }
        } catch (CloudFailure e) {
            failure = e.reason();
        }
    }
}
