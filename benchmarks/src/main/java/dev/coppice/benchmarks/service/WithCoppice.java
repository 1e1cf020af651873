package dev.coppice.benchmarks.service;

import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

@Component
record WithCoppice(TaskRuntime runtime) implements Service.FanOut {

    @Override
    public List<String> run(int times, Callable<String> call) {
        return runtime.scope("calls", scope -> {
            List<Task<String>> tasks = Stream.generate(() -> scope.spawn("call", call)).limit(times).toList();
            return tasks.stream().map(Task::join).toList();
        });
    }
}
