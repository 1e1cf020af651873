package dev.coppice.autoconfigure.jdbc.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.autoconfigure.jdbc.dialect.SqlTraits.Trait;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlTraitsTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            select a.id, count(*), coalesce(max(b.n), 0) from a join b on (a.id = b.id) where a.x in (?, ?) |
            ~  /* list */ (SELECT 1) union (select 2 * (3 + 4))~                                            |
            with recent (id) as (select id from orders) select * from recent for no key update              |
            select 'insert into f(x)', "update" from t -- delete g(y)                                       |
            select * from t where a like ? escape '\\' and b = 'x'                                          |
            select pg_catalog.pg_sleep(1), cast(a as varchar(10)), pg_advisory_xact_lock(1);                |
            select set_config('app.tenant', lower(?), true)                                                 |
            set transaction read only                                                                       |
            select place_order(?)                               | WRITES CALLS_FUNCTION
            select distinct on (a) shop.count (a) from t        | WRITES CALLS_FUNCTION
            select * from "Place"/* */(1)                       | WRITES CALLS_FUNCTION
            {? = call [dbo].[PlaceOrder](?)}                    | WRITES CALLS_FUNCTION BEGINS_TRANSACTION
            select 'it\\'s', place_order(1), 'x'                | WRITES CALLS_FUNCTION
            select $$'$$, place_order(1), $$'$$                 | WRITES CALLS_FUNCTION
            select 1 /*! , place_order(1) */                    | WRITES CALLS_FUNCTION
            with gone as (delete from t returning *) select 1   | WRITES
            select * into copy_of_t from t                      | WRITES
            select 1; update t set a = 1                        | WRITES
            explain analyze update t set a = 1                  | WRITES
            insert into shop.t (a) values (now())               | WRITES
            select pg_advisory_lock(1)                          | CHANGES_SESSION
            select set_config('app.tenant', ?, false)           | CHANGES_SESSION
            SET search_path TO a                                | CHANGES_SESSION
            set global max_connections = 1                      | WRITES CHANGES_SESSION
            create temporary table scratch (a int)              | WRITES CHANGES_SESSION
            lock tables t write                                 | SETS_LOCALLY
            begin; select pg_sleep(6); commit                   | WRITES CHANGES_SESSION BEGINS_TRANSACTION
            {call transfer(?)}                         | WRITES CHANGES_SESSION BEGINS_TRANSACTION CALLS_FUNCTION
            """)
    void aStatementMayDoWhateverItsTextDoesNotRuleOut(String sql, String traits) {
        assertThat(Stream.of(Trait.values()).filter(SqlTraits.of(sql)::has).map(Trait::name))
                .containsExactlyInAnyOrder(traits == null ? new String[0] : traits.split(" "));
    }
}
