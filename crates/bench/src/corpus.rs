//! Output like a coding agent's, the same in every run.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use tieline_testkit::PANE_SIZE;

const WORDS: &str = "the a of to in is that for with not let if return self match cart price order refund \
    invoice session token schema index cache queue retry timeout checkout currency shipping webhook \
    migration fixture src/cart/total.rs:214 Ok(()) => {} test passed warning: expected 1024 0.37s";
const CJK_WORDS: &str = "购物车 价格 订单 退款 发票 会话 缓存 队列 重试 超时 测试 通过 已经 修改 的 了 在 是 ， 。 \
    注文 の を に が します テスト キャッシュ 設定 ファイル 확인 주문 파일 수정 했습니다";

#[derive(Clone, Copy)]
pub enum Corpus {
    /// Lines of code and logs that scroll.
    Plain,
    /// A full-screen interface that draws each row anew, in colour.
    Redraws,
    /// Chinese, Japanese and Korean prose that scrolls.
    Cjk,
}

impl Corpus {
    /// A file of at least that many bytes.
    pub fn write(self, folder: &Path, bytes: usize) -> Result<PathBuf> {
        let mut writer = Writer::new(self);
        let mut text = String::new();
        while text.len() < bytes {
            text += &writer.piece();
        }
        save(folder, &text)
    }

    /// A file of that many lines, or frames.
    pub fn write_pieces(self, folder: &Path, count: usize) -> Result<PathBuf> {
        let mut writer = Writer::new(self);
        save(folder, &String::from_iter((0..count).map(|_| writer.piece())))
    }
}

/// The command by which an agent's tool shows a file on the terminal.
pub fn pour(file: &Path) -> String {
    format!("{} >/dev/tty", tieline_testkit::shell_line([Path::new("cat"), file]))
}

fn save(folder: &Path, text: &str) -> Result<PathBuf> {
    let file = folder.join("corpus");
    fs::write(&file, text)?;
    Ok(file)
}

struct Writer {
    corpus: Corpus,
    words: Vec<&'static str>,
    random: StdRng,
}

impl Writer {
    fn new(corpus: Corpus) -> Writer {
        let words = if matches!(corpus, Corpus::Cjk) { CJK_WORDS } else { WORDS };
        Writer { corpus, words: words.split(' ').collect(), random: StdRng::seed_from_u64(1) }
    }

    /// No line is wider than the terminal.
    fn piece(&mut self) -> String {
        match self.corpus {
            Corpus::Plain => {
                let indent = "    ".repeat(self.random.random_range(0..3));
                format!("{indent}{}\r\n", self.phrase(20, 110, " "))
            }
            Corpus::Cjk => self.phrase(10, 58, "") + "\r\n",
            Corpus::Redraws => self.frame(),
        }
    }

    fn frame(&mut self) -> String {
        let rule = "─".repeat(usize::from(PANE_SIZE.columns) - 2);
        let mut frame = format!("\x1b[?2026h\x1b[?25l\x1b[H\x1b[2m╭{rule}╮\x1b[m");
        for row in 2..PANE_SIZE.rows {
            let ([red, green, blue], colour): ([u8; 3], u8) = self.random.random();
            let title = self.phrase(8, 16, " ");
            let text = self.phrase(20, 70, " ");
            let note = self.phrase(8, 24, " ");
            write!(
                frame,
                "\x1b[{row};1H\x1b[2m│\x1b[m \x1b[1;38;5;{colour}m{title}\x1b[m {text} \
                 \x1b[38;2;{red};{green};{blue}m{note}\x1b[m\x1b[K\x1b[{}G\x1b[2m│\x1b[m",
                PANE_SIZE.columns
            )
            .expect("a string takes any text");
        }
        frame + &format!("\x1b[{};1H\x1b[2m╰{rule}╯\x1b[m\x1b[2;3H\x1b[?25h\x1b[?2026l", PANE_SIZE.rows)
    }

    /// Its length in characters is between the two.
    fn phrase(&mut self, shortest: usize, longest: usize, space: &str) -> String {
        let length = self.random.random_range(shortest..=longest);
        let words = std::iter::repeat_with(|| *self.words.choose(&mut self.random).expect("there are words"));
        words.flat_map(|word| word.chars().chain(space.chars())).take(length).collect()
    }
}
