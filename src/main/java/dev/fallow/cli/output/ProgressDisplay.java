package dev.fallow.cli.output;

import dev.fallow.model.Progress;
import dev.fallow.wire.Csv;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** Draws a bar for the task in hand, and clears it when that ends. In a pipe or a file it writes nothing. */
public final class ProgressDisplay implements Progress {
    private static final int REDRAWN_AFTER_MILLIS = 200;

    /** The launcher sets it, because Java cannot tell whether standard error, where the bar goes, is a terminal. */
    private final boolean onTerminal = Boolean.getBoolean("fallow.terminal");

    private @Nullable ProgressBar bar;

    @Override
    public synchronized void at(String task, long done, long total) {
        if (!onTerminal) {
            return;
        }
        String name = Csv.inert(task);
        if (bar == null || !bar.getTaskName().equals(name)) {
            clear();
            bar = new ProgressBarBuilder()
                    .setTaskName(name)
                    .setInitialMax(total)
                    .setStyle(ProgressBarStyle.ASCII)
                    .setUpdateIntervalMillis(REDRAWN_AFTER_MILLIS)
                    .continuousUpdate()
                    .clearDisplayOnFinish()
                    .build();
        }
        bar.stepTo(done);
    }

    public synchronized void clear() {
        if (bar != null) {
            bar.close();
            bar = null;
        }
    }
}
