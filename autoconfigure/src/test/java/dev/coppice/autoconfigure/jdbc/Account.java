package dev.coppice.autoconfigure.jdbc;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
class Account {
    @Id
    int id;

    long balance;
}
