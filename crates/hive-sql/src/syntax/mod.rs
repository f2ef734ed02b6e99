//! From text to statements that DataFusion can plan.

mod dialect;
mod lateral_view;
mod limits;
mod tokens;
mod translate;

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{
    self, BinaryOperator, Expr, Ident, SelectItem, SetExpr, visit_expressions,
    visit_expressions_mut,
};
use datafusion::sql::sqlparser::parser::{Parser, ParserError};
use datafusion::sql::sqlparser::tokenizer::Token;

use crate::{Error, Result};
use dialect::Hive;
pub(crate) use lateral_view::LateralViews;
pub use limits::MAX_SCRIPT_BYTES;
use tokens::tokenize;
pub(crate) use translate::translate;

/// One parsed statement.
#[derive(Clone, Debug)]
pub struct Statement(pub(crate) ast::Statement);

/// Parses statements with `;` between them. A byte order mark and the kind of line end do not matter.
///
/// ```
/// assert_eq!(hive_sql::parse("USE analyze; SELECT ';' -- one; two")?.len(), 2);
/// assert!(hive_sql::parse("SELECT 1; DROP TABLE fsimage_hdfs").is_err());
/// # Ok::<(), hive_sql::Error>(())
/// ```
pub fn parse(script: &str) -> Result<Vec<Statement>> {
    limits::check_length(script)?;
    let tokens = tokenize(script)?;
    limits::check_operators(&tokens)?;
    let statements = Parser::new(&Hive).with_tokens_with_locations(tokens).parse_statements();
    let statements = statements.map_err(|error| match error {
        ParserError::TokenizerError(reason) | ParserError::ParserError(reason) => {
            Error::Syntax(reason)
        }
        ParserError::RecursionLimitExceeded => limits::too_deep(),
    })?;
    for statement in &statements {
        check_read_only(statement)?;
        limits::check_depth(statement)?;
    }
    Ok(statements.into_iter().map(Statement).collect())
}

/// Whether `text` ends in a `;` that is outside all quotes and comments, as a prompt must know.
///
/// ```
/// assert!(hive_sql::ends_statement("SELECT 1; -- done"));
/// assert!(!hive_sql::ends_statement("SELECT 'one;"));
/// ```
pub fn ends_statement(text: &str) -> bool {
    let tokens = tokenize(text).unwrap_or_default();
    let last = tokens.iter().rfind(|token| !matches!(token.token, Token::Whitespace(_)));
    last.is_some_and(|token| token.token == Token::SemiColon)
}

/// What hides inside a query, such as `SELECT INTO`, is refused once it has been planned.
fn check_read_only(statement: &ast::Statement) -> Result<()> {
    use ast::Statement::*;
    match statement {
        Explain { statement, .. } => check_read_only(statement),
        Query(_) | ExplainTable { .. } | ShowTables { .. } | ShowVariable { .. } | Use(_) => Ok(()),
        other => {
            let text = other.to_string();
            Err(Error::ReadOnly(text.split(' ').next().unwrap_or_default().to_owned()))
        }
    }
}

impl Statement {
    /// Reads the column `from` as `to`, wherever an expression names it.
    pub fn rename_column(&mut self, from: &str, to: &str) {
        let _ = visit_expressions_mut(&mut self.0, |expr| {
            let name = match expr {
                Expr::Identifier(name) => Some(name),
                Expr::CompoundIdentifier(names) => names.last_mut(),
                _ => None,
            };
            if let Some(name) = name.filter(|name| name.value.eq_ignore_ascii_case(from)) {
                name.value = to.to_owned();
            }
            ControlFlow::<()>::Continue(())
        });
    }

    /// Each text that `column` is compared with by `=`.
    ///
    /// ```
    /// let statements = hive_sql::parse("SELECT 1 FROM t WHERE `Day` = 'mon' AND size > 0")?;
    /// assert!(statements[0].texts_equated_with("day").iter().eq(["mon"]));
    /// # Ok::<(), hive_sql::Error>(())
    /// ```
    pub fn texts_equated_with(&self, column: &str) -> BTreeSet<String> {
        let mut texts = BTreeSet::new();
        let _ = visit_expressions(&self.0, |expr| {
            if let Expr::BinaryOp { left, op: BinaryOperator::Eq, right } = expr
                && let (other, Expr::Value(value)) | (Expr::Value(value), other) =
                    (&**left, &**right)
                && column_name(other).is_some_and(|name| name.value.eq_ignore_ascii_case(column))
            {
                texts.extend(value.clone().into_string());
            }
            ControlFlow::<()>::Continue(())
        });
        texts
    }

    /// Heads the result's columns as the user typed them, in place of the planner's `names`.
    pub(crate) fn restore_names(&self, names: &mut [String]) {
        let ast::Statement::Query(query) = &self.0 else { return };
        let mut body = &*query.body;
        let items = loop {
            match body {
                SetExpr::Select(select) if query.pipe_operators.is_empty() => {
                    break &select.projection;
                }
                SetExpr::Query(inner) => body = &inner.body,
                SetExpr::SetOperation { left, .. } => body = left,
                _ => return,
            }
        };
        let typed = |item: &SelectItem| match item {
            SelectItem::ExprWithAlias { alias, .. } => Some(alias.value.clone()),
            SelectItem::UnnamedExpr(expr) => {
                Some(column_name(expr).map_or_else(|| expr.to_string(), |name| name.value.clone()))
            }
            _ => None,
        };
        // Only the items before the first `*` and after the last have known places.
        for (name, typed) in names.iter_mut().zip(items.iter().map_while(typed)) {
            *name = typed;
        }
        for (name, typed) in names.iter_mut().rev().zip(items.iter().rev().map_while(typed)) {
            *name = typed;
        }
    }
}

fn column_name(expr: &Expr) -> Option<&Ident> {
    match expr {
        Expr::Identifier(name) => Some(name),
        Expr::CompoundIdentifier(names) => names.last(),
        _ => None,
    }
}
