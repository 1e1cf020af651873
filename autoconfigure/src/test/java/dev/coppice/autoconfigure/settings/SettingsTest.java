package dev.coppice.autoconfigure.settings;

import static dev.coppice.autoconfigure.Support.runner;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.SchedulerType;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.mock.env.MockEnvironment;

class SettingsTest {
    private static Settings bind(PropertySource<?>... sources) {
        MockEnvironment environment = new MockEnvironment();
        Stream.of(sources).forEach(environment.getPropertySources()::addLast);
        return SettingsBinder.bind(environment);
    }

    private static PropertySource<?> yaml(String text) throws IOException {
        return new YamlPropertySourceLoader().load("yaml", new ByteArrayResource(text.getBytes())).getFirst();
    }

    private static PropertySource<?> variables(Map<String, Object> values) {
        return new SystemEnvironmentPropertySource("systemEnvironment", values);
    }

    @Test
    void yamlPropertiesAndVariablesGiveTheSameResult() throws IOException {
        List<Settings> results = List.of(
                bind(yaml("""
                        coppice:
                          scheduler: {type: jdk, stall-threshold: 250}
                          tasks.max-live: 20_000
                          limits: {Price-Service: {permits: 4, max-wait: 1.5s}}
                          web.paths: [{pattern: /a/**, request-timeout: 2s}]
                        """)),
                bind(new PropertiesPropertySourceLoader().load("file", new ByteArrayResource("""
                        coppice.scheduler.type = JDK\s
                        coppice.scheduler.stallThreshold=250 ms
                        coppice.tasks.max_live=20000\s
                        coppice.limits.priceService.permits=4
                        coppice.limits[price-service].maxWait=1500
                        coppice.web.paths[0].pattern=/a/**
                        coppice.web.paths[0].request-timeout=PT2S
                        """.getBytes())).getFirst()),
                bind(variables(Map.of("COPPICE_SCHEDULER_TYPE", "Jdk", "COPPICE_SCHEDULER_STALL_THRESHOLD", "250MS",
                        "COPPICE_TASKS_MAXLIVE", "20000", "COPPICE_LIMITS_PRICE_SERVICE_PERMITS", "4",
                        "COPPICE_LIMITS_PRICESERVICE_MAX_WAIT", "1500ms", "COPPICE_WEB_PATHS_0_PATTERN", "/a/**",
                        "COPPICE_WEB_PATHS_0_REQUESTTIMEOUT", "2s"))));
        assertThat(results).allSatisfy(bound -> {
            assertThat(bound.given()).isEqualTo(Map.of("coppice.scheduler.type", SchedulerType.JDK,
                    "coppice.scheduler.stall-threshold", ofMillis(250), "coppice.tasks.max-live", 20_000));
            assertThat(bound.limits().values())
                    .containsExactly(
                            new LimitProperties(4, null, null, ofMillis(1500), null, null, null, null, null, null));
            assertThat(bound.paths())
                    .containsExactly(new PathProperties("/a/**", ofSeconds(2), null, null, null, null, null));
        });
    }

    @Test
    void aVariableOverridesOneSettingOfALimitInTheFile() throws IOException {
        Settings bound = bind(variables(Map.of("COPPICE_LIMITS_PRICE_SERVICE_PERMITS", "9")),
                yaml("coppice.limits.price-service: {permits: 4, max-waiters: 7}"));
        assertThat(bound.limits()).containsExactly(
                Map.entry("price-service", new LimitProperties(9, null, 7, null, null, null, null, null, null, null)));
    }

    @Test
    void emptyValuesAndKubernetesVariablesLeaveTheDefaults() throws IOException {
        assertThat(bind(variables(Map.of("COPPICE_SAMPLE_PORT", "tcp://10.0.0.1:80", "COPPICE_PORT", "80")),
                yaml("coppice:\n  limits:\n  web:\n  scheduler:\n    workers:\n    max-spares:\n    type:\n")))
                .usingRecursiveComparison().isEqualTo(bind());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            scheduler.workers=0               | coppice.scheduler.workers is 0         | between 1 and 1024
            scheduler.workers=2.5             | coppice.scheduler.workers is '2.5'     | whole number
            scheduler.type=tokio              | coppice.scheduler.type is 'tokio'      | auto, coppice, jdk
            scheduler.wrokers=2               | wrokers is not a Coppice property      | coppice.scheduler.workers?
            blocking.max-threads=99999        | coppice.blocking.max-threads is 99999  | 10000
            limits.stock.permit=2             | permit is not a Coppice property       | coppice.limits.stock.permits?
            limits.stock.max-waiters=2        | has no permits                         | coppice.limits.stock.permits
            limits.stock.permits=many         | coppice.limits.stock.permits is 'many' | whole number
            limits.stock=4                    | coppice.limits.stock                   | coppice.limits.stock.
            web=true                          | coppice.web is not a Coppice property  | beneath it
            shutdown.timeout=25               | coppice.shutdown.timeout is 25         | means milliseconds
            shutdown.timeout=soon             | coppice.shutdown.timeout is 'soon'     | 250ms
            shutdown.delay=24s                | do not fit                             | coppice.shutdown.timeout
            jdbc.enabled=maybe                | coppice.jdbc.enabled is 'maybe'        | true or false
            metrics.max-names=-1              | coppice.metrics.max-names is -1        | between 0 and
            """)
    void aWrongValueStopsStartUpWithItsPropertyAndRemedy(String setting, String problem, String remedy) {
        runner().withPropertyValues("coppice." + setting).run(context -> {
            FailureAnalysis analysis = new SettingsFailureAnalyzer().analyze(context.getStartupFailure());
            assertThat(analysis.getDescription()).contains(problem);
            assertThat(analysis.getAction()).contains(remedy);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"MAX_PERMITS", "MIN_PERMITS", "MAX_RETRY", "MAXIMUM_PERMITS"})
    void aMistypedVariableInventsNoLimit(String setting) throws IOException {
        PropertySource<?> mistake = variables(Map.of("COPPICE_LIMITS_X_" + setting, "9"));
        assertThat(bind(mistake, yaml("coppice.limits.x.permits: 4")).limits()).containsOnlyKeys("x");
    }

    @Test
    void aLimitWhoseNameEndsInMaxCanStillBeSet() throws IOException {
        PropertySource<?> variable = variables(Map.of("COPPICE_LIMITS_X_MAX_PERMITS", "9"));
        assertThat(bind(variable, yaml("coppice.limits.x-max.permits: 4")).limits().get("x-max").permits())
                .isEqualTo(9);
    }

    @Test
    void aRangeIsNotCheckedForAnIntegrationThatIsNotInUse() {
        runner().withPropertyValues("coppice.web.retry-after=0").run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void aFileMayNameALimitInPartsAndGiveAGroupAValueBesideItsKeys() throws IOException {
        Settings bound = bind(yaml("coppice.limits.orders.total.permits: 5\ncoppice.web: true"),
                variables(Map.of("COPPICE_WEB_MAX_IN_FLIGHT", "3")));
        assertThat(bound.limits()).containsOnlyKeys("orders-total");
        assertThat(bound.get(IntegrationSettings.MAX_IN_FLIGHT)).isEqualTo(3);
    }
}
