//! From the figures of an hour to its verdict, with the evidence in words.

use std::collections::{BTreeMap, BTreeSet};

use super::outcome::percent;
use super::{CheckOptions, Diagnosis, Figures, Finding, HostCheck, HourCheck, HourDirectory};
use crate::Doubt;

/// How many hosts a sentence names.
const MOST_NAMED: usize = 10;

pub(super) struct Facts<'a> {
    pub(super) options: &'a CheckOptions,
    pub(super) directory: Option<&'a HourDirectory>,
    pub(super) hosts: BTreeMap<String, Figures>,
    pub(super) doubts: BTreeMap<String, Doubt>,
    /// The unreadable lines and the records without a host.
    pub(super) uncountable: u64,
    pub(super) stored_percent_lost: Option<f64>,
    pub(super) has_statistics: bool,
    pub(super) has_hour_before: bool,
    /// Whether the next hour is fully imported and was joined.
    pub(super) has_next_hour: bool,
    pub(super) notes: Vec<String>,
}

pub(super) fn verdict(facts: Facts) -> HourCheck {
    let total = facts.hosts.values().copied().fold(Figures::default(), Figures::plus);
    let total = Figures { stored_percent_lost: facts.stored_percent_lost, ..total };
    let is_imported = facts.directory.is_some_and(|directory| directory.is_imported);

    // The gap of an unclear counter may be a restart, so it is no proof of the hour's loss.
    let clear = facts.hosts.iter().filter(|(host, _)| !facts.doubts.contains_key(*host));
    let clear = clear.map(|(_, figures)| *figures).fold(Figures::default(), Figures::plus);
    let mut found = diagnoses(&clear, None, facts.options.threshold);
    found.remove(&Diagnosis::SilentHosts);
    if facts.hosts.is_empty() && facts.uncountable == 0 {
        found.insert(Diagnosis::SilentHosts);
    }
    if facts.percent_uncountable(&total) > facts.options.threshold {
        found.insert(Diagnosis::Unclear);
    }
    if total.percent_bad() > facts.options.bad_threshold {
        found.insert(Diagnosis::BadRecords);
    }
    let mut hosts = Vec::new();
    for (host, &figures) in &facts.hosts {
        let (own, doubt) = (facts.diagnoses_of(host), facts.doubts.get(host).copied());
        let diagnosis = match own.first() {
            Some(first) if first.needs_action() && !is_imported => Diagnosis::ImportUnfinished,
            first => first.copied().unwrap_or(Diagnosis::Fine),
        };
        found.extend(own);
        hosts.push(HostCheck { host: host.clone(), diagnosis, figures, doubt });
    }
    if !is_imported {
        found = [Diagnosis::ImportUnfinished].into();
    } else if found.contains(&Diagnosis::RealLoss) {
        // What is harmless or open on other hosts must not distract from the loss.
        found.retain(|it| !matches!(it, Diagnosis::ImportUnfinished | Diagnosis::NeighbouringHour));
    } else if found.contains(&Diagnosis::ImportUnfinished) {
        found.remove(&Diagnosis::NeighbouringHour);
    } else if found.is_empty() {
        found.insert(Diagnosis::Fine);
    }
    let finding = |diagnosis| Finding { diagnosis, evidence: facts.evidence(diagnosis, &total) };
    let findings = found.into_iter().map(finding).collect();
    HourCheck { findings, figures: total, notes: facts.notes(&total, &hosts), hosts }
}

/// All that applies to a host or an hour but `Fine`.
fn diagnoses(figures: &Figures, doubt: Option<Doubt>, threshold: f64) -> BTreeSet<Diagnosis> {
    let is_lost = figures.percent_lost() > threshold;
    // These doubts are about a few records, and do not explain many holes.
    let holes_are_loss =
        matches!(doubt, None | Some(Doubt::StrayNumbers | Doubt::ContestedRecords));
    let has_vanished = figures.percent_absent(figures.vanished_since) > threshold;
    let is_stale = percent(figures.arrived_since, figures.records) > threshold;
    let seems_lost = figures.percent_absent(figures.missing) > threshold;
    let may_be_lost =
        figures.percent_absent(figures.lost().saturating_add(figures.awaited)) > threshold;
    let cases = [
        (Diagnosis::ImportUnfinished, may_be_lost && !is_lost),
        (Diagnosis::RealLoss, is_lost && holes_are_loss || has_vanished),
        (Diagnosis::SilentHosts, figures.records == 0 && !has_vanished),
        (Diagnosis::Unclear, doubt.is_some()),
        (Diagnosis::StaleStatistics, is_stale),
        (Diagnosis::NeighbouringHour, seems_lost && !may_be_lost),
    ];
    cases.into_iter().filter_map(|(diagnosis, applies)| applies.then_some(diagnosis)).collect()
}

impl Facts<'_> {
    fn diagnoses_of(&self, host: &str) -> BTreeSet<Diagnosis> {
        diagnoses(&self.hosts[host], self.doubts.get(host).copied(), self.options.host_threshold())
    }

    fn percent_uncountable(&self, total: &Figures) -> f64 {
        let all = total.records.saturating_add(self.uncountable);
        percent(self.uncountable.saturating_add(total.null_sequences), all)
    }

    fn evidence(&self, diagnosis: Diagnosis, total: &Figures) -> String {
        let hosts = |detail: &dyn Fn(&str, &Figures) -> String| {
            let hosts =
                self.hosts.iter().filter(|(host, _)| self.diagnoses_of(host).contains(&diagnosis));
            list("Hosts", hosts.map(|(host, figures)| format!("{host}{}", detail(host, figures))))
        };
        let loss = format!("{} records ({:.2}%)", total.lost(), total.percent_lost());
        let sentences = match diagnosis {
            Diagnosis::ImportUnfinished => vec![match self.directory {
                Some(directory) if directory.is_imported => format!(
                    "{} records are missing at the hour's end, and the next hour, which may have them, is not fully imported. {}",
                    total.awaited,
                    hosts(&|_, host| format!(" ({})", host.awaited)),
                ),
                Some(directory) => {
                    format!(
                        "{} has no _IMPORTED flag, and lacks {loss} so far.",
                        directory.location
                    )
                }
                None => "The hour has no directory.".into(),
            }],
            Diagnosis::RealLoss => vec![
                when(
                    total.lost() > 0,
                    format!("{loss} are missing, and were not found in a neighbouring hour."),
                ),
                counted(total.between_hours, "of them lie between two hours' numbers."),
                counted(
                    total.vanished_since,
                    "records that the statistics saw are gone from the raw data.",
                ),
                hosts(&|_, host| {
                    format!(" ({:.2}%)", host.percent_absent(host.lost().max(host.vanished_since)))
                }),
                when(
                    self.is_loss_even(),
                    "Every host lost about the same share, as when one Kafka partition is late."
                        .into(),
                ),
            ],
            Diagnosis::SilentHosts => vec![
                match &self.options.hosts {
                    _ if total.records == 0 => "The hour has no records at all.".into(),
                    Some(_) => "Hosts of the list have no records.".into(),
                    None => "Hosts that had records in the hours before have none.".into(),
                },
                hosts(&|_, _| String::new()),
            ],
            Diagnosis::Unclear => vec![
                when(
                    self.percent_uncountable(total) > self.options.threshold,
                    format!(
                        "{:.2}% of the lines are unreadable, or lack a host or a number.",
                        self.percent_uncountable(total)
                    ),
                ),
                hosts(&|host, _| {
                    self.doubts.get(host).map(|doubt| format!(" ({doubt})")).unwrap_or_default()
                }),
            ],
            Diagnosis::BadRecords => {
                let shares = self.hosts.iter().map(|(host, figures)| (host, figures.percent_bad()));
                let over = shares.filter(|&(_, share)| share > self.options.bad_threshold);
                vec![
                    format!(
                        "{} records ({:.2}%) lack a time or are bad requests.",
                        total.bad_records,
                        total.percent_bad()
                    ),
                    list("Hosts", over.map(|(host, share)| format!("{host} ({share:.2}%)"))),
                ]
            }
            Diagnosis::StaleStatistics => vec![
                counted(total.arrived_since, "records arrived after the statistics were taken."),
                total.stored_percent_lost.map_or_else(String::new, |stored| {
                    format!(
                        "Those show {stored:.2}% lost, and the raw data {:.2}%.",
                        total.percent_lost()
                    )
                }),
                hosts(&|_, host| format!(" ({})", host.arrived_since)),
            ],
            Diagnosis::NeighbouringHour => vec![
                format!(
                    "Of {} missing records, {} are in a neighbouring hour.",
                    total.missing, total.in_neighbour_hours
                ),
                hosts(&|_, host| format!(" ({})", host.in_neighbour_hours)),
            ],
            Diagnosis::Fine => vec![
                format!("{loss} are lost, and neither the hour nor a host is over its threshold."),
                when(
                    self.has_statistics && total.arrived_since == 0 && total.vanished_since == 0,
                    "The statistics saw the same records.".into(),
                ),
            ],
        };
        sentences.into_iter().filter(|sentence| !sentence.is_empty()).collect::<Vec<_>>().join(" ")
    }

    fn is_loss_even(&self) -> bool {
        let shares = || self.hosts.values().map(Figures::percent_lost);
        let (least, most) = (shares().fold(100.0, f64::min), shares().fold(0.0, f64::max));
        self.hosts.len() > 2 && least > most / 2.0
    }

    fn notes(&self, total: &Figures, hosts: &[HostCheck]) -> Vec<String> {
        let is_over = |percent: f64| percent > self.options.host_threshold();
        let false_alarms = hosts.iter().filter(|host| {
            host.diagnosis == Diagnosis::Fine
                && host.figures.stored_percent_lost.is_some_and(is_over)
        });
        let false_alarms = false_alarms.map(|HostCheck { host, figures, .. }| match figures {
            Figures { restarts: 1.., .. } => format!("{host} (it restarted)"),
            Figures { untimed: 1.., .. } => format!("{host} (records without a time)"),
            _ => format!("{host} (rows that the table left out)"),
        });
        let repeating = hosts
            .iter()
            .filter(|host| is_over(percent(host.figures.repeated, host.figures.records)));
        let notes = [
            list("The statistics show a loss that is none for", false_alarms),
            list("Many records are repeated on", repeating.map(|host| format!("{} ({})", host.host, host.figures.repeated))),
            counted(self.uncountable, "lines are unreadable or name no host."),
            when(!self.has_hour_before, "The hour before is not there, so loss before this hour's first numbers cannot show.".into()),
            when(
                !self.has_next_hour && total.lost() > 0,
                "The next hour is not fully imported, so some of the lost records may yet land there.".into(),
            ),
        ];
        self.notes.iter().cloned().chain(notes).filter(|note| !note.is_empty()).collect()
    }
}

/// Empty unless it applies, as are the sentences of [`counted`] and [`list`].
fn when(applies: bool, sentence: String) -> String {
    if applies { sentence } else { String::new() }
}

fn counted(count: u64, rest: &str) -> String {
    when(count > 0, format!("{count} {rest}"))
}

fn list(lead: &str, mut items: impl Iterator<Item = String>) -> String {
    let named = items.by_ref().take(MOST_NAMED).collect::<Vec<_>>().join(", ");
    let rest = items.count();
    when(
        !named.is_empty(),
        format!("{lead}: {named}{}.", when(rest > 0, format!(" and {rest} more"))),
    )
}
