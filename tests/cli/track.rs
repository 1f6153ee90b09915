//! `wideberth track`. The tests on video need ffmpeg.

use std::process::Command;

use crate::support::Desk;

const TRACK: &str = "track frames --box 10,30,16,16";

/// Twelve frames, `1.pgm` to `12.pgm`, of a chequered square that moves right by 4 pixels a frame.
fn desk_with_frames() -> Desk {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("frames")).unwrap();
    for frame in 0..12 {
        let pixel = |at: i32| match (at % 101 - 10 - 4 * frame, at / 101 - 30) {
            (x @ 0..16, y @ 0..16) => [30, 240][((x / 8 + y / 8) % 2) as usize],
            _ => 128,
        };
        let bytes: Vec<u8> =
            b"P5 101 75 255\n".iter().copied().chain((0..101 * 75).map(pixel)).collect();
        desk.write(&format!("frames/{}.pgm", frame + 1), bytes);
    }
    desk
}

fn ffmpeg(desk: &Desk, line: &str) {
    let mut command = Command::new("ffmpeg");
    command.current_dir(desk.path("")).args(["-v", "error"]).args(line.split(' '));
    assert!(command.status().unwrap().success());
}

#[track_caller]
fn assert_follows_the_square(csv: &str) {
    let start = "frame,x,y,w,h,state,confidence\n0,10.00,30.00,16.00,16.00,tracking,1.000\n";
    assert!(csv.starts_with(start), "{csv}");
    assert_eq!(csv.lines().count(), 13);
    for row in csv.lines().skip(1) {
        let numbers: Vec<f64> = row.split(',').filter_map(|cell| cell.parse().ok()).collect();
        assert!(
            (numbers[1] - 10.0 - 4.0 * numbers[0]).abs() < 2.0 && row.contains(",tracking,"),
            "{csv}"
        );
    }
}

#[test]
fn reads_a_folder_in_number_order_without_ffmpeg() {
    let desk = desk_with_frames();
    desk.write("frames/notes.txt", "").write("frames/._1.pgm", "");
    let output = desk.command(&format!("{TRACK} -o marked.gif")).env("PATH", "").output().unwrap();
    assert_follows_the_square(&String::from_utf8(output.stdout).unwrap());
    let output = desk.command("track marked.gif --box 1,1,9,9").env("PATH", "").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("ffmpeg, which is not installed"));
}

#[test]
fn reads_and_writes_video_of_odd_size_and_uneven_rate() {
    let desk = desk_with_frames();
    ffmpeg(&desk, "-i frames/%d.pgm -vf setpts=N*N+9 -vsync vfr -c:v ffv1 file:a:b.mkv");
    for kind in ["mp4", "avi", "webm"] {
        let run = desk.run(&format!("track a:b.mkv --box 10,30,16,16 -o marked.{kind}")).exits(0);
        assert_follows_the_square(&run.stdout);
        assert_follows_the_square(
            &desk.run(&format!("track marked.{kind} --box 10,30,16,16")).stdout,
        );
    }
}

#[test]
fn a_blank_frame_has_no_confidence() {
    let desk = desk_with_frames();
    desk.write("frames/7.pgm", [&b"P5 101 75 255\n"[..], &[0; 101 * 75]].concat());
    let rows = desk.run(&format!("{TRACK} -o rows.csv -o chart.svg")).exits(0).stdout;
    for (frame, row) in rows.lines().skip(1).enumerate() {
        let cells: Vec<_> = row.split(',').collect();
        let (state, range) =
            if frame == 6 { ("coasting", 0.0..=0.1) } else { ("tracking", 0.6..=1.0) };
        assert!(cells[5] == state && range.contains(&cells[6].parse::<f64>().unwrap()), "{rows}");
    }
    assert_eq!(desk.read("rows.csv"), rows);
    assert_eq!(desk.read("chart.svg").matches("<circle").count(), 12);
}

#[test]
fn the_clip_and_the_table_change_together_or_not_at_all() {
    let desk = desk_with_frames();
    desk.write("old.gif", "old").write("old.csv", "old");
    std::fs::create_dir(desk.path("folder.gif")).unwrap();
    desk.run(&format!("{TRACK} -o old.gif -o old.csv -o folder.gif")).exits(2).says("folder.gif");
    assert_eq!([desk.read("old.gif"), desk.read("old.csv")], ["old", "old"]);
    assert_eq!(desk.path("").read_dir().unwrap().count(), 4);
}

#[test]
fn bad_boxes_and_clips_are_refused() {
    let desk = desk_with_frames();
    desk.write("text.mp4", "not a video");
    for (line, words) in [
        ("frames --box 200,10,16,16", "outside the 101x75 frame"),
        ("frames --box -50,-50,16,16", "outside"),
        ("frames --box 5,5,0,16", "at least 2 pixels"),
        ("frames --box 5,5,16", "four numbers"),
        ("frames --box 5,5,nan,16", "finite"),
        ("frames --box 5,5,9,9 --min-confidence 0", "between 0 and 1"),
        ("frames --box 5,5,9,9 -o marked.txt", ".gif"),
        (". --box 5,5,9,9", "no images"),
        ("text.mp4 --box 5,5,9,9", "not a readable video"),
        ("missing.mp4 --box 5,5,9,9", "missing.mp4"),
    ] {
        assert_eq!(desk.run(&format!("track {line}")).exits(2).says(words).stdout, "");
    }
}

#[test]
fn damage_is_named_after_the_good_rows_and_spares_the_old_output() {
    let desk = desk_with_frames();
    ffmpeg(&desk, "-i frames/%d.pgm -c:v ffv1 whole.mkv");
    ffmpeg(&desk, "-i frames/5.pgm whole.jpg");
    let most_of = |name: &str| {
        let bytes = std::fs::read(desk.path(name)).unwrap();
        bytes[..bytes.len() * 9 / 10].to_vec()
    };
    desk.write("cut.mkv", most_of("whole.mkv")).write("old.gif", "old");
    desk.run("track cut.mkv --box 10,30,16,16").exits(2).says("damaged");
    for (bytes, words) in [
        (most_of("whole.jpg"), "5.pgm: the frame is damaged"),
        (most_of("frames/5.pgm"), "5.pgm: the frame is damaged"),
        (Vec::new(), "5.pgm: the frame is damaged"),
        (b"P5 1 1 255\nx".to_vec(), "frame 4 is 1x1"),
    ] {
        let run = desk.write("frames/5.pgm", bytes).run(&format!("{TRACK} -o old.gif"));
        assert_eq!(run.exits(2).says(words).stdout.lines().count(), 5);
        assert_eq!(desk.read("old.gif"), "old");
    }
}

#[test]
#[ignore = "needs WIDEBERTH_DATA"]
fn holds_the_objects_of_the_real_clips() {
    use wideberth_camera::Rect;
    let boxes = |csv: &str, shift: f64| -> Vec<Rect> {
        let row = |row: &str| {
            let n: Vec<f64> = row.split(',').filter_map(|cell| cell.trim().parse().ok()).collect();
            Rect::new(n[1] - shift, n[2] - shift, n[3], n[4])
        };
        csv.lines().skip(1).map(row).collect()
    };
    for (name, clip) in [
        ("ball1", "video.mp4"),
        ("crossing", "img"),
        ("gull2", "video.mp4"),
        ("wakeboard7", "video.mp4"),
    ] {
        let labels = format!("{}/video/{name}/gt.csv", std::env::var("WIDEBERTH_DATA").unwrap());
        let truth = boxes(&std::fs::read_to_string(labels).unwrap(), 1.0);
        let (at, size) = (truth[0].corner(), truth[0].size);
        let line = format!(
            "track $DATA/video/{name}/{clip} --box {},{},{},{}",
            at.x, at.y, size.x, size.y
        );
        let found = boxes(&Desk::new().run(&line).exits(0).stdout, 0.0);
        let overlaps: Vec<f64> = found.iter().zip(&truth).map(|(a, b)| a.overlap(*b)).collect();
        assert_eq!(found.len(), truth.len());
        assert!(overlaps.iter().sum::<f64>() > 0.5 * truth.len() as f64, "{name}");
        assert!(overlaps.iter().filter(|&&it| it == 0.0).count() <= truth.len() / 50, "{name}");
    }
}
