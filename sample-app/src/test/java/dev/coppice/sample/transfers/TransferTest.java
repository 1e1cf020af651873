package dev.coppice.sample.transfers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;

import dev.coppice.test.CancelEverywhere;
import dev.coppice.test.CancelRun;
import org.junit.jupiter.api.BeforeEach;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.webmvc.test.autoconfigure.AutoConfigureMockMvc;
import org.springframework.http.MediaType;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.web.servlet.MockMvc;

@SpringBootTest(properties = "sample.incidents=false")
@AutoConfigureMockMvc
@DirtiesContext
class TransferTest {

    private static final String ORDER = """
            {"id": "rent", "from": 1, "to": 2, "amount": 50}""";

    @Autowired
    private MockMvc mvc;
    @Autowired
    private JdbcTemplate jdbc;
    @Autowired
    private Ledger ledger;
    @Autowired
    private TransferQueue listener;

    private MockHttpServletResponse response;

    @BeforeEach
    void openAccounts() {
        jdbc.update("delete from transfer");
        jdbc.update("update account set balance = 1000000");
    }

    private void assertMoved(long amount) {
        assertThat(ledger.accounts()).containsExactly(
                new Ledger.Account(1, 1_000_000 - amount), new Ledger.Account(2, 1_000_000 + amount));
    }

    @CancelEverywhere
    void responseSaysWhetherTheMoneyHasMoved(CancelRun run) throws Exception {
        run.attempt(() -> response = mvc.perform(post("/transfers").contentType(MediaType.APPLICATION_JSON)
                .content(ORDER)).andReturn().getResponse());

        assertThat(response.getStatus()).isIn(200, 504);
        assertMoved(response.getStatus() == 200 ? 50 : 0);
    }

    @CancelEverywhere
    void messageThatComesAgainMovesTheMoneyOnce(CancelRun run) {
        boolean acknowledged = run.attempt(() -> listener.book(ORDER));
        assertMoved(acknowledged ? 50 : 0);

        listener.book(ORDER);
        assertMoved(50);
    }
}
