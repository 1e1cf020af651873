package dev.coppice.autoconfigure.settings;

import static dev.coppice.autoconfigure.Support.runner;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.Priority;
import dev.coppice.SchedulerType;
import dev.coppice.WhenFull;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Support;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.mock.env.MockEnvironment;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.JsonNode;

@ExtendWith(OutputCaptureExtension.class)
class SettingsTest {
    private static CoppiceProperties bind(PropertySource<?>... sources) {
        return Support.bind(environment(sources));
    }

    private static List<Object> bindAll(PropertySource<?> source) {
        return List.of(bind(source), Support.bind(environment(source), IntegrationSwitches.class));
    }

    private static Environment environment(PropertySource<?>... sources) {
        MockEnvironment environment = new MockEnvironment();
        Stream.of(sources).forEach(environment.getPropertySources()::addLast);
        return environment;
    }

    private static PropertySource<?> yaml(String text) throws IOException {
        return new YamlPropertySourceLoader().load("yaml", new ByteArrayResource(text.getBytes())).getFirst();
    }

    private static PropertySource<?> variables(Map<String, Object> values) {
        return new SystemEnvironmentPropertySource("systemEnvironment", values);
    }

    @Test
    void yamlPropertiesAndVariablesGiveTheSameResult() throws IOException {
        List<CoppiceProperties> results = List.of(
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
            assertThat(bound.scheduler())
                    .isEqualTo(new CoppiceProperties.Scheduler(SchedulerType.JDK, null, ofMillis(250), 16));
            assertThat(bound.tasks().maxLive()).isEqualTo(20_000);
            assertThat(bound.limits().values())
                    .containsExactly(
                            new LimitProperties(4, null, null, ofMillis(1500), null, null, null, null, null, null));
            assertThat(bound.web().paths())
                    .containsExactly(new PathProperties("/a/**", ofSeconds(2), null, null, null, null, null));
        });
    }

    @Test
    void aVariableOverridesOneSettingOfALimitInTheFile() throws IOException {
        CoppiceProperties bound = bind(variables(Map.of("COPPICE_LIMITS_PRICE_SERVICE_PERMITS", "9")),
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
            jdbc.grace=1s                     | jdbc.grace is not a Coppice property   | coppice.tasks.grace?
            web.run-on-workers=true           | run-on-workers is not a Coppice        | Did you mean
            web.retry-after=0                 | coppice.web.retry-after is 0           | between 1
            web.paths=/a                      | coppice.web.paths is not a Coppice     | coppice.web.paths[].pattern
            web.paths[0].safe=true            | paths[0].pattern is missing            | /reports/**
            web.paths[0].patern=/a            | patern is not a Coppice property       | coppice.web.paths[].pattern?
            jms.listeners.a.timeout=-1s       | coppice.jms.listeners.a.timeout is     | between 0
            jms.listeners.a.timout=1s         | timout is not a Coppice property       | listeners.a.timeout?
            fleet.enabled=maybe               | coppice.fleet.enabled is 'maybe'       | true or false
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

    @ParameterizedTest
    @ValueSource(strings = {"_", ""})
    void everyKeyCanBeSetByAVariableInBothSpellings(String dash) {
        Map<Class<?>, String> values = Map.of(Duration.class, "7s", Integer.class, "7", String.class, "x",
                SchedulerType.class, "jdk", WhenFull.class, "wait", Priority.class, "critical");
        Map<String, Object> base = Map.of("coppice.web.paths[0].pattern", "/a", "coppice.limits.one.permits", "1");
        Keys.ALL.forEach((key, part) -> {
            boolean onByDefault = key.endsWith(".enabled") && !key.contains("shedding");
            String value = values.getOrDefault(
                    ClassUtils.resolvePrimitiveIfNecessary(part.getType()), String.valueOf(!onByDefault));
            String property = key.replace("*", "one").replace("[]", "[0]");
            Map<String, Object> file = new HashMap<>(base);
            file.put(property, value);
            Map<String, Object> variables = new HashMap<>();
            file.forEach((name, text) -> variables.put(
                    name.replace("-", dash).replaceAll("[.\\[\\]]+", "_").toUpperCase(Locale.ROOT), text));
            assertThat(bindAll(variables(variables))).as(key).isEqualTo(bindAll(new MapPropertySource("file", file)))
                    .isNotEqualTo(bindAll(new MapPropertySource("file", base)));
        });
    }

    @Test
    void aListIsTheSameAsCommasAndIsOverriddenAsAWhole() throws IOException {
        PropertySource<?> file = yaml("coppice.limits.stock: {permits: '${size:4} ', hosts: [a, b]}");
        assertThat(bind(file)).isEqualTo(bind(yaml("coppice.limits.stock: {permits: 4, hosts: 'a,b'}")));
        assertThat(bind(variables(Map.of("COPPICE_LIMITS_STOCK_HOSTS_0", "c")), file).limits().get("stock").hosts())
                .isEqualTo("c");
    }

    @Test
    void anUnknownVariableOnlyWarns(CapturedOutput output) {
        assertThat(bind(variables(Map.of("COPPICE_JDBC_GRACE", "1s", "COPPICE_WEB", "1", "COPPICE_LIMITS", "1",
                "COPPICE_LIMITS_PORT", "tcp://10.0.0.1:80", "COPPICE_LIMITS_PORT_80_TCP_PORT", "80"))))
                .isEqualTo(bind());
        assertThat(output).contains("The environment variable for coppice.jdbc.grace is not a Coppice property");
    }

    @Test
    void actuatorShowsThePropertiesAndWhereTheyCameFrom() {
        try (App app = App.start(Object.class, "management.endpoint.configprops.show-values=always",
                "coppice.limits.price-service.permits=4", "coppice.web.request-timeout=1.5s")) {
            JsonNode bean = app.json("/actuator/configprops/coppice").findValue("beans")
                    .get("coppice-" + CoppiceProperties.class.getName());
            assertThat(bean.at("/properties/limits/price-service/permits").asInt()).isEqualTo(4);
            assertThat(bean.at("/properties/web/requestTimeout").asString()).isEqualTo("PT1.5S");
            assertThat(bean.at("/properties/blocking/maxThreads").asInt()).isEqualTo(64);
            assertThat(bean.at("/inputs/web/requestTimeout/origin").asString()).contains("commandLineArgs");
        }
    }

    @Test
    void anApplicationsOwnPropertiesBindAsWithoutCoppice() {
        ApplicationContextRunner own = runner().withUserConfiguration(OwnConfiguration.class);
        own.withPropertyValues("own.pause=2", "own.name=", "own.unknown=1", "own.limits.a_b.permits=1").run(context ->
                assertThat(context.getBean(Own.class))
                        .isEqualTo(new Own(ofSeconds(2), "", Map.of("a_b", new Own.Limit(1)))));
        own.withPropertyValues("own.pause=1.5s").run(context ->
                assertThat(context).getFailure().hasRootCauseMessage("'1.5s' is not a valid duration"));
    }

    @Test
    void aFileMayNameALimitInPartsAndGiveAGroupAValueBesideItsKeys() throws IOException {
        CoppiceProperties bound = bind(yaml("coppice.limits.orders.total.permits: 5\ncoppice.web: true"),
                variables(Map.of("COPPICE_WEB_MAX_IN_FLIGHT", "3")));
        assertThat(bound.limits()).containsOnlyKeys("orders-total");
        assertThat(bound.web().maxInFlight()).isEqualTo(3);
    }

    @ConfigurationProperties("own")
    record Own(@DurationUnit(ChronoUnit.SECONDS) Duration pause, String name, Map<String, Limit> limits) {

        record Limit(int permits) {}
    }

    @EnableConfigurationProperties(Own.class)
    static class OwnConfiguration {}
}
