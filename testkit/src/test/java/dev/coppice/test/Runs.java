package dev.coppice.test;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineExecutionResults;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Event;

/** What came of running a test method through JUnit. */
record Runs(EngineExecutionResults results) {

    static Runs of(Class<?> type, String method) {
        return of(type, method, Map.of());
    }

    static Runs of(Class<?> type, String method, Map<String, String> configuration) {
        Method test = Stream.of(type.getDeclaredMethods()).filter(each -> each.getName().equals(method)).findAny()
                .orElseThrow();
        return of(selectMethod(type, test), configuration);
    }

    static Runs of(DiscoverySelector selector, Map<String, String> configuration) {
        return new Runs(EngineTestKit.engine("junit-jupiter").configurationParameters(configuration)
                .selectors(selector).execute());
    }

    /** Returns the names of the runs, without the numbers of lines. */
    List<String> names() {
        return results.testEvents().started().map(Runs::nameOf).toList();
    }

    List<String> failed() {
        return results.testEvents().failed().map(Runs::nameOf).toList();
    }

    private static String nameOf(Event event) {
        return event.getTestDescriptor().getDisplayName().replaceAll(" at \\w+\\.java:\\d+", "");
    }

    List<Throwable> failures() {
        return results.allEvents().failed().map(event -> event.getRequiredPayload(TestExecutionResult.class))
                .map(result -> result.getThrowable().orElseThrow()).toList();
    }

    List<String> messages() {
        return failures().stream().map(Throwable::getMessage).toList();
    }
}
