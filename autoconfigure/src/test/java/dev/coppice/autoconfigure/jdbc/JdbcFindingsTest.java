package dev.coppice.autoconfigure.jdbc;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.coppice.Action;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.App;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.RootProfile;
import jakarta.persistence.EntityManager;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

class JdbcFindingsTest {

    private static App start(String... settings) {
        return App.start(List.of(Application.class, Routes.class), Stream.concat(Stream.of(settings), Stream.of(
                "spring.datasource.hikari.maximum-pool-size=1", "coppice.diagnostics.finding-window=1h"))
                .toArray(String[]::new));
    }

    @ParameterizedTest
    @CsvSource({
        "/after-a-query, true, spring.jpa.open-in-view=false", "/in-a-transaction, false, Fan out before or after"})
    void aNestedWaitIsStillAFindingAfterItsDeadlineAndNamesItsCause(String route, boolean inView, String remedy) {
        try (App app = start("spring.jpa.open-in-view=" + inView)) {
            assertThat(app.get(route).statusCode()).isEqualTo(504);

            Finding nested = app.finding(Finding.Type.NESTED_CONNECTION_WAIT);
            assertThat(nested.subject()).isEqualTo("GET " + route + " > fan-out > query");
            assertThat(nested.remedy()).contains(remedy);
            assertThat(nested.evidence().contains("open-in-view")).isEqualTo(inView);
            assertThat(app.finding(Finding.Type.DEADLINES_AT_GATE).subject()).isEqualTo("dataSource");
            assertThat(app.bean(TaskRuntime.class).snapshot().profiles().getFirst().recent().waits())
                    .extracting(RootProfile.Wait::kind, RootProfile.Wait::subject)
                    .containsExactlyInAnyOrder(tuple("connection", "dataSource"), tuple("sql", null));
        }
    }

    @Test
    void theRemedyForOpenInViewWorks() {
        try (App app = start("spring.jpa.open-in-view=false")) {
            assertThat(app.get("/after-a-query?millis=60000").statusCode()).isEqualTo(200);
        }
    }

    @Test
    void onlyAShieldWhoseTransactionEndsOutsideItIsAFinding() {
        try (App app = start()) {
            TaskRuntime runtime = app.bean(TaskRuntime.class);
            TransactionTemplate transaction = app.bean(TransactionTemplate.class);
            JdbcTemplate jdbc = app.bean(JdbcTemplate.class);
            Action<RuntimeException> query = () -> jdbc.execute("delete from account");
            Duration hour = Duration.ofHours(1);

            runtime.runScope("around",
                    _ -> Tasks.shield(hour, () -> transaction.executeWithoutResult(_ -> query.run())));
            runtime.runScope("without", _ -> Tasks.shield(hour, query));
            runtime.runScope("reading",
                    _ -> transaction.executeWithoutResult(_ -> Tasks.shield(hour, () -> jdbc.execute("select 1"))));
            runtime.runScope("inside", _ -> transaction.executeWithoutResult(_ -> Tasks.shield(hour, query)));

            assertThat(runtime.snapshot().findings()).filteredOn("type", Finding.Type.SHIELD_IN_TRANSACTION)
                    .extracting(Finding::subject).containsExactly("inside > shield");
        }
    }

    @EnableAutoConfiguration
    static class Application {}

    @RestController
    record Routes(TaskRuntime runtime, EntityManager entities, JdbcTemplate jdbc, TransactionTemplate transaction) {
        @GetMapping("/after-a-query")
        void afterAQuery(@RequestParam(defaultValue = "500") long millis) {
            transaction.executeWithoutResult(_ -> entities.find(Account.class, 1));
            fanOut(millis);
        }

        @GetMapping("/in-a-transaction")
        void inATransaction() {
            transaction.executeWithoutResult(_ -> fanOut(500));
        }

        private void fanOut(long millis) {
            runtime.runScope("fan-out", ofMillis(millis),
                    scope -> scope.spawn("query", () -> jdbc.execute("select 1")));
        }
    }
}
