package dev.fallow.cloud;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.function.Function;

/** Makes several calls at once. Each round has its own threads, so a round that hangs cannot starve another. */
public final class Parallel {
    private static final ThreadFactory THREADS =
            new ThreadFactoryBuilder().setDaemon(true).setNameFormat("cloud-%d").build();

    private Parallel() {}

    /** The results are in the order of the items. The first failure in that order is thrown. */
    public static <T, R> List<R> map(Collection<T> items, int atOnce, Function<T, R> call) {
        if (items.size() <= 1 || atOnce == 1) {
            return items.stream().map(call).toList();
        }
        ExecutorService threads = Executors.newFixedThreadPool(Math.min(atOnce, items.size()), THREADS);
        try {
            List<CompletableFuture<R>> pending = items.stream()
                    .map(item -> CompletableFuture.supplyAsync(() -> call.apply(item), threads))
                    .toList();
            return pending.stream().map(CompletableFuture::join).toList();
        } catch (CompletionException e) {
            Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
            throw e;
        } finally {
            threads.shutdownNow();
        }
    }
}
