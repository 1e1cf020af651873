package dev.coppice.benchmarks.service;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.StructuredTaskScope;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

@Component
final class WithStructuredTaskScope implements Service.FanOut {

    @Override
    public List<String> run(int times, Callable<String> call) throws InterruptedException {
        try (var scope = StructuredTaskScope.<String>open()) {
            List<StructuredTaskScope.Subtask<String>> tasks =
                    Stream.generate(() -> scope.<String>fork(call)).limit(times).toList();
            scope.join();
            return tasks.stream().map(StructuredTaskScope.Subtask::get).toList();
        }
    }
}
