package dev.coppice.internal.tree;

import dev.coppice.internal.report.Telemetry;
import dev.coppice.internal.scheduler.Scheduler;
import dev.coppice.internal.thread.BackgroundActions;
import dev.coppice.internal.timer.Timers;

/** What the nodes of one runtime share. */
public record TreeContext(
        Scheduler scheduler,
        Timers timers,
        RootRegistry roots,
        Cancellations cancellations,
        Telemetry telemetry,
        BackgroundActions background,
        TaskSource tasks) {}
