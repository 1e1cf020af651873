package example.bank;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.test.CancelEverywhere;
import dev.coppice.test.CancelRun;
import org.junit.jupiter.api.BeforeEach;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.transaction.annotation.Transactional;

/** Runs the example that the docs quote. */
@SpringBootTest(classes = BankTest.Bank.class, webEnvironment = SpringBootTest.WebEnvironment.NONE)
@DirtiesContext
class BankTest {

    @Autowired
    private Bank bank;

    @BeforeEach
    void openAccounts(@Autowired JdbcTemplate jdbc) {
        jdbc.update("update account set balance = 100");
    }

    @CancelEverywhere
    void transferKeepsTheTotal(CancelRun run) {
        run.attempt(() -> bank.transfer(1, 2, 50));
        assertThat(bank.total()).isEqualTo(200);
    }

    @EnableAutoConfiguration
    static class Bank {

        @Autowired
        private JdbcTemplate jdbc;

        @Transactional
        void transfer(int from, int to, int amount) {
            jdbc.update("update account set balance = balance - ? where id = ?", amount, from);
            jdbc.update("update account set balance = balance + ? where id = ?", amount, to);
        }

        int total() {
            return jdbc.queryForObject("select sum(balance) from account", int.class);
        }
    }
}
