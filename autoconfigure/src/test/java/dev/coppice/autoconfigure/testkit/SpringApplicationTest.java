package dev.coppice.autoconfigure.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchException;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.Support;
import dev.coppice.test.CancelEverywhere;
import dev.coppice.test.CancelRun;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.reporting.ReportEntry;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Events;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.core.retry.RetryPolicy;
import org.springframework.core.retry.RetryTemplate;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.client.RestClient;

/** {@link CancelEverywhere} in a {@code @SpringBootTest}. */
@DirtiesContext
class SpringApplicationTest extends BankFixture {

    private static final List<Integer> STATUSES = new CopyOnWriteArrayList<>();

    @CancelEverywhere
    void transferKeepsTheTotal(CancelRun run) {
        boolean finished = run.attempt(bank::transfer);

        assertThat(bank.total()).isEqualTo(200);
        assertThat(bank.ask("select balance from account where id = 1")).isEqualTo(finished ? 50 : 100);
    }

    @CancelEverywhere
    void entitiesAreSavedTogether(CancelRun run) {
        boolean finished = run.attempt(bank::issueTwoReceipts);

        assertThat(bank.ask("select count(*) from receipt")).isEqualTo(finished ? 2 : 0);
    }

    @CancelEverywhere
    void retryIsNoSwallowedCancellation(CancelRun run, @Autowired TaskRuntime runtime) {
        RetryTemplate retries = new RetryTemplate(RetryPolicy.builder().delay(Duration.ZERO).build());

        run.attempt(() -> runtime.runScope("audit",
                scope -> assertThat(scope.spawn("total", () -> retries.invoke(bank::total)).join()).isEqualTo(200)));
    }

    @CancelEverywhere
    void connectionThatTheBodyReturnsIsTheTestsToClose(CancelRun run, @Autowired DataSource source)
            throws SQLException {
        List<Connection> returned = new ArrayList<>();

        run.attempt(() -> returned.add(source.getConnection()));

        for (Connection connection : returned) {
            assertThat(connection.isValid(30)).isTrue();
            connection.close();
        }
    }

    @CancelEverywhere
    void shieldedChargeIsRecorded(CancelRun run) {
        run.attempt(bank::payInAShield);

        assertThat(bank.unrecordedCharges()).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            twoWrites        | 2 | Put writes that belong together in one transaction.
            twoWrites        | 2 | SQL at Bank.java:
            unrecordedCharge | 3 | Put it and its record in one Tasks.shield
            skipsAnItem      | 4 | a swallowed cancellation
            leaksAConnection | 1 | a connection, borrowed at SpringApplicationTest.java:
            leavesItOpen     | 2 | an open transaction, which is still bound to the thread
            leavesItOpen     | 2 | a connection with an open transaction
            getByMockMvc     | 2 | The request's deadline passed during the wait for a connection at Bank.java:
            getAtTheServer   | 2 | in 'GET /in-two-steps'
            swallowingRoute  | 2 | 'attempt > GET /swallow' caught it, and returned normally
            withoutFilters   | 2 | Use @AutoConfigureMockMvc
            inATransaction   | 1 | The test's own @Transactional hides commits
            """)
    void faultIsCaughtAtItsOwnPointsOnly(String method, int points, String words) {
        List<String> failures = run(method).failed().map(event -> event.getRequiredPayload(TestExecutionResult.class)
                .getThrowable().orElseThrow().getMessage()).toList();

        assertThat(failures).hasSize(points).first().asString().contains(words);
    }

    @ParameterizedTest
    @CsvSource({"postByMockMvc", "postAtTheServer"})
    void postIsCutOnlyBeforeItsFirstEffect(String method) {
        STATUSES.clear();
        Events events = run(method);

        assertThat(events.failed().list()).isEmpty();
        assertThat(events.started().map(event -> event.getTestDescriptor().getDisplayName()).skip(2))
                .hasSize(12).allMatch(name -> name.endsWith(" in 'POST /in-two-steps'"));
        assertThat(STATUSES).containsExactly(200, 200, 504, 504, 200, 200, 200, 200, 200, 200, 200, 200, 200, 200);
    }

    @Test
    void transactionOfTheTestIsReportedEvenIfNothingFails() {
        assertThat(run("inATransaction").reportingEntryPublished()
                .map(event -> event.getRequiredPayload(ReportEntry.class).getKeyValuePairs().get("warning")))
                .singleElement().asString().contains("@Transactional hides commits");
    }

    @Test
    void applicationStartsWithThePropertyThatAFailurePrints() {
        String command = run("twoWrites").failed().list().getFirst().getRequiredPayload(TestExecutionResult.class)
                .getThrowable().orElseThrow().getMessage();

        Support.runner().withPropertyValues(command.substring(command.lastIndexOf("-D") + 2))
                .run(context -> assertThat(context).hasNotFailed());
    }

    private static Events run(String method) {
        return EngineTestKit.engine("junit-jupiter").selectors(selectMethod(Samples.class, method, CancelRun.class))
                .execute().testEvents();
    }

    /** Run only by the tests above. */
    static class Samples extends BankFixture {

        @Autowired
        DataSource source;
        @Autowired
        PlatformTransactionManager transactions;
        @Autowired
        RestClient.Builder clients;

        @CancelEverywhere
        void twoWrites(CancelRun run) {
            run.attempt(bank::transferInTwoSteps);
            assertThat(bank.total()).isEqualTo(200);
        }

        @CancelEverywhere
        void unrecordedCharge(CancelRun run) {
            run.attempt(bank::pay);
            assertThat(bank.unrecordedCharges()).isZero();
        }

        @CancelEverywhere
        void skipsAnItem(CancelRun run) {
            run.attempt(() -> List.of(1, 2).forEach(item -> catchException(() -> bank.ask("select " + item))));
        }

        @CancelEverywhere
        void leaksAConnection(CancelRun run) throws SQLException {
            run.attempt(() -> {
                Connection connection = source.getConnection();
                connection.createStatement().execute("select 1");
                connection.close();
            });
        }

        @CancelEverywhere
        void leavesItOpen(CancelRun run) {
            run.attempt(() -> {
                TransactionStatus transaction = transactions.getTransaction(null);
                bank.transferInTwoSteps();
                transactions.commit(transaction);
            });
            assertThat(bank.total()).isEqualTo(200);
        }

        @CancelEverywhere
        void getByMockMvc(CancelRun run) throws Exception {
            run.attempt(() -> mvc.perform(get("/in-two-steps")));
            assertThat(bank.total()).isEqualTo(200);
        }

        @CancelEverywhere
        void getAtTheServer(CancelRun run) {
            run.attempt(() -> clients.build().get().uri(url()).retrieve().toBodilessEntity());
            assertThat(bank.total()).isEqualTo(200);
        }

        @CancelEverywhere
        void postByMockMvc(CancelRun run) throws Exception {
            run.attempt(() -> STATUSES.add(mvc.perform(post("/in-two-steps")).andReturn().getResponse().getStatus()));
            assertThat(bank.total()).isEqualTo(200);
        }

        @CancelEverywhere
        void postAtTheServer(CancelRun run) {
            run.attempt(() -> STATUSES.add(
                    clients.build().post().uri(url()).exchange((_, response) -> response.getStatusCode().value())));
            assertThat(bank.total()).isEqualTo(200);
        }

        private String url() {
            return "http://127.0.0.1:" + port + "/in-two-steps";
        }

        @CancelEverywhere
        void swallowingRoute(CancelRun run) throws Exception {
            run.attempt(() -> mvc.perform(get("/swallow")));
        }

        @CancelEverywhere
        void withoutFilters(CancelRun run) throws Exception {
            run.attempt(() -> MockMvcBuilders.standaloneSetup(bank).build().perform(post("/in-two-steps")));
            assertThat(bank.total()).isEqualTo(200);
        }

        @CancelEverywhere
        @Transactional
        void inATransaction(CancelRun run) {
            run.attempt(bank::transferInTwoSteps);
            assertThat(bank.total()).isEqualTo(200);
        }
    }
}
