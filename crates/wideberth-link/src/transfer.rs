//! The mission protocol: upload a list, download it again, compare.

use std::time::Instant;

use crate::message::{Body, WireItem};
use crate::session::Session;
use crate::{LinkError, List, ListState, read_back};

const ACCEPTED: u8 = 0;
const ERROR: u8 = 1;
const UNSUPPORTED: u8 = 3;
const INVALID_SEQUENCE: u8 = 13;
const CANCELLED: u8 = 15;

/// How often a whole transfer is tried. The vehicle gives up on one after a few lost packets.
const ATTEMPTS: usize = 8;

/// How long one message waits for its answer, in item time-outs, and how often it is sent.
#[derive(Clone, Copy)]
struct Patience {
    first_wait: u32,
    wait: u32,
    sends: usize,
}

/// The protocol asks for five retries. With a fifth of the packets lost, that would fail one
/// exchange in 460, and so most long missions.
const OPENING: Patience = Patience { first_wait: 6, wait: 6, sends: 10 };
/// A vehicle may ignore a kind of list that it does not have, so that is not waited for as long.
const INQUIRY: Patience = Patience { first_wait: 2, wait: 2, sends: 8 };
const REQUEST: Patience = Patience { first_wait: 1, wait: 1, sends: 12 };
/// It is for the vehicle to ask again, and with MAVSDK each repeated item puts that off. So one
/// quick repeat covers a lost item, and the later ones leave the vehicle time to ask.
const ITEM: Patience = Patience { first_wait: 1, wait: 4, sends: 6 };

/// Why an attempt ended early.
enum AttemptError {
    /// Another attempt may do better.
    Retry(LinkError),
    Fatal(LinkError),
}

impl From<LinkError> for AttemptError {
    fn from(error: LinkError) -> Self {
        Self::Fatal(error)
    }
}

impl Session<'_> {
    /// Leaves the vehicle holding `sent` as its `list`, and gives the parameters that it altered.
    pub fn deliver(&mut self, list: List, sent: &[WireItem]) -> Result<Vec<String>, LinkError> {
        let altered = self.attempt(list, |session| {
            let retries = session.retries;
            // After a repeated message, the link may be to blame for a difference.
            let was_smooth = session.upload(list, sent)? && session.retries == retries;
            let back = session.attempt(list, |session| session.download(list, OPENING))?;
            let failure = if was_smooth { AttemptError::Fatal } else { AttemptError::Retry };
            read_back::compare(list, sent, &back, session.vehicle)
                .map_err(|it| failure(LinkError::Differs(list, it)))
        })?;
        *self.lists.of(list) = ListState::Replaced;
        Ok(altered)
    }

    /// What the vehicle holds as its `list`, unless it will not say.
    pub fn inspect(&mut self, list: List) -> Result<Option<Vec<WireItem>>, LinkError> {
        match self.attempt(list, |session| session.download(list, INQUIRY)) {
            Ok(items) => Ok(Some(items)),
            Err(LinkError::Unanswered(_) | LinkError::Refused(..)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn attempt<T>(
        &mut self,
        list: List,
        mut transfer: impl FnMut(&mut Self) -> Result<T, AttemptError>,
    ) -> Result<T, LinkError> {
        let mut left = ATTEMPTS;
        loop {
            left -= 1;
            let (error, is_last) = match transfer(self) {
                Ok(done) => return Ok(done),
                Err(AttemptError::Retry(error)) => (error, left == 0),
                Err(AttemptError::Fatal(error)) => (error, true),
            };
            // The error in hand says more than a failure to cancel would.
            let _ = self.send(list, Body::Ack(CANCELLED));
            if is_last {
                return Err(error);
            }
            let quiet = Instant::now() + self.item_timeout;
            while self.receive(list, quiet)?.is_some() {}
        }
    }

    /// Whether the vehicle was heard to accept. If its last word was lost, reading back tells.
    fn upload(&mut self, list: List, items: &[WireItem]) -> Result<bool, AttemptError> {
        let count = items.len() as u16;
        let before = std::mem::replace(self.lists.of(list), ListState::Partial);
        let mut asked: Option<u16> = None;
        // A vehicle that asks for the same items for ever is not followed.
        for _ in 0..REQUEST.sends * (items.len() + 1) {
            let (message, patience) = match asked {
                None => (Body::Count(count), OPENING),
                Some(index) => (Body::Item(index, items[usize::from(index)]), ITEM),
            };
            let is_last = asked == Some(count - 1);
            let answer = self.exchange(list, message, patience, |answer| match answer {
                Body::Request(index) => index < count,
                Body::Ack(ACCEPTED) => is_last,
                Body::Ack(result) => result != INVALID_SEQUENCE,
                _ => false,
            })?;
            match answer {
                Some((Body::Request(index), _)) => asked = Some(index),
                Some((Body::Ack(ACCEPTED), _)) => return Ok(true),
                // A vehicle that has finished refuses an item that comes again.
                None | Some((_, true)) if is_last => return Ok(false),
                Some((Body::Ack(result), was_repeated)) => {
                    if asked.is_none() && !was_repeated {
                        // It turned the list down before it began to store it.
                        *self.lists.of(list) = before;
                    }
                    return Err(refusal(list, result, asked));
                }
                _ if asked.is_none() => return Err(LinkError::Unanswered(list).into()),
                _ => break,
            }
        }
        Err(AttemptError::Retry(LinkError::Unanswered(list)))
    }

    fn download(&mut self, list: List, opening: Patience) -> Result<Vec<WireItem>, AttemptError> {
        let is_refusal = |answer| matches!(answer, Body::Ack(it) if it != ACCEPTED);
        let wanted = |answer| matches!(answer, Body::Count(_)) || is_refusal(answer);
        let count = match self.exchange(list, Body::RequestList, opening, wanted)? {
            Some((Body::Count(count), _)) => count,
            // It stores no list of this kind.
            Some((Body::Ack(UNSUPPORTED), _)) => return Ok(Vec::new()),
            Some((Body::Ack(result), _)) => return Err(refusal(list, result, None)),
            _ => return Err(LinkError::Unanswered(list).into()),
        };
        let mut items = Vec::new();
        for index in 0..count {
            let wanted = |answer| matches!(answer, Body::Item(it, _) if it == index);
            match self.exchange(list, Body::Request(index), REQUEST, wanted)? {
                Some((Body::Item(_, item), _)) => items.push(item),
                _ => return Err(AttemptError::Retry(LinkError::Unanswered(list))),
            }
        }
        self.send(list, Body::Ack(ACCEPTED))?;
        Ok(items)
    }

    /// Sends `message` until a `wanted` answer comes. Gives that, and whether it took a retry.
    fn exchange(
        &mut self,
        list: List,
        message: Body,
        patience: Patience,
        wanted: impl Fn(Body) -> bool,
    ) -> Result<Option<(Body, bool)>, LinkError> {
        for sends in 0..patience.sends {
            self.retries += usize::from(sends > 0);
            self.send(list, message)?;
            let wait = if sends == 0 { patience.first_wait } else { patience.wait };
            let deadline = Instant::now() + self.item_timeout * wait;
            while let Some(answer) = self.receive(list, deadline)? {
                if wanted(answer) {
                    return Ok(Some((answer, sends > 0)));
                }
            }
        }
        Ok(None)
    }
}

fn refusal(list: List, result: u8, index: Option<u16>) -> AttemptError {
    let reason = match result {
        ERROR | CANCELLED => "it gave up on the transfer".into(),
        2 => "it does not support an item's frame".into(),
        UNSUPPORTED => "it does not support a command, or this kind of list".into(),
        4 => "it has no room for so many items".into(),
        5 => "a parameter is invalid".into(),
        6..=12 => format!("parameter {} is invalid", result - 5),
        14 => "it takes none from this station now".into(),
        other => format!("result {other}"),
    };
    let place = index.map(|index| format!(", at sequence number {index}")).unwrap_or_default();
    let error = LinkError::Refused(list, reason + &place);
    if matches!(result, ERROR | CANCELLED) {
        AttemptError::Retry(error)
    } else {
        AttemptError::Fatal(error)
    }
}
