create table if not exists account (
    id      int primary key,
    balance bigint not null check (balance >= 0)
);

create table if not exists transfer (
    id     varchar(64) primary key,
    payer  int    not null,
    payee  int    not null,
    amount bigint not null
);

insert into account select 1, 1000000 where not exists (select 1 from account where id = 1);
insert into account select 2, 1000000 where not exists (select 1 from account where id = 2);
